# Builds agent-bridge and installs it for this user. Arguments go to `bridge.jar install`.
$project = Split-Path -Parent $PSScriptRoot
# Maven prefers JAVA_HOME too, so the jar is built and run by one Java.
$java = if ($env:JAVA_HOME) { Join-Path $env:JAVA_HOME 'bin\java.exe' } else { 'java.exe' }

foreach ($program in $java, 'mvn') {
    if (-not (Get-Command $program -ErrorAction Ignore)) {
        [Console]::Error.WriteLine("$program was not found. The build needs Maven and a JDK, version 17 or later.")
        exit 1
    }
}

'Building target\bridge.jar. The first build downloads its libraries, and can take a few minutes.'
Push-Location -LiteralPath $project
try {
    mvn --quiet --batch-mode '-Dmaven.test.skip=true' package
    # At its own prompt, PowerShell reads `--agents a,b` as an array, which would reach Java without the comma.
    $words = @($args | ForEach-Object { $_ -join ',' })
    if ($LASTEXITCODE -eq 0) { & $java -jar target\bridge.jar install @words }
} finally {
    Pop-Location
}
exit $LASTEXITCODE
