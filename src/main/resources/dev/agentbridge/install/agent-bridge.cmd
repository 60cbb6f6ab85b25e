@echo off
rem Starts agent-bridge for a person. `agent-bridge install` writes this file, and replaces it without asking.
setlocal DisableDelayedExpansion
call :java
if not exist "%AGENT_BRIDGE_JAVA%" for %%j in (java.exe) do set "AGENT_BRIDGE_JAVA=%%~$PATH:j"
if not exist "%AGENT_BRIDGE_JAVA%" (
  echo agent-bridge needs Java 17 or later and found none. Install it, then install agent-bridge again. 1>&2
  exit /b 1
)
"%AGENT_BRIDGE_JAVA%" "@%~dp0..\java-arguments.txt" %*
if exist "%~dp0..\java-arguments.txt" exit /b %errorlevel%

rem The arguments file is gone, so the command was an uninstall. Java can't delete the jar and the runtime that it runs from.
del /q "%~dp0..\bridge-*.jar" 2>nul
if exist "%~dp0..\runtimes" rd /s /q "%~dp0..\runtimes" 2>nul
if exist "%~dp0..\bridge-*.jar" echo A running server has the program open. Close your editors, and delete bridge-*.jar and any runtimes folder in "%~dp0..".
rem Another cmd.exe deletes this file, because this one would print an error if its script disappeared.
start "" /b cmd /d /c del "%~f0" ^& rd "%~dp0" "%~dp0.." 2^>nul & exit /b 0

rem This path comes last, because cmd.exe continues at the same byte offset if an install replaces this file meanwhile.
:java
set "AGENT_BRIDGE_JAVA=@JAVA@"
