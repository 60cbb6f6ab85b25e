# Adds a folder to the user's Path, or takes it out. It is run as one line, so each statement ends with a semicolon.
$ErrorActionPreference = 'Stop';
$folder = $env:AGENT_BRIDGE_PATH_FOLDER;
# [Environment] would expand entries such as %USERPROFILE%\bin for good, so the registry's value is edited as it stands.
$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment');
$old = [string] $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames');
$kind = if ($old) { $key.GetValueKind('Path') } else { 'ExpandString' };
$entries = @(if ($old) { $old.Split(';') });
$wanted = if ($env:AGENT_BRIDGE_PATH_ACTION -eq 'remove') { $entries | Where-Object { $_ -ne $folder } }
    elseif ($entries -contains $folder) { $entries }
    else { $entries + $folder };
$new = $wanted -join ';';
if ($new -ne $old) {
    if ($new) { $key.SetValue('Path', $new, $kind) } else { $key.DeleteValue('Path') };
    # Deleting a variable that doesn't exist changes nothing, but tells Explorer to read them all again.
    [Environment]::SetEnvironmentVariable('AGENT_BRIDGE_PATH_ACTION', [NullString]::Value, 'User');
    'changed'
}
