#!/bin/sh
# Starts agent-bridge. `agent-bridge install` writes this file, and replaces it without asking.
# Every editor window runs it, so the usual path starts as few programs as it can.

# What the installer found.
java=@JAVA@
jar=@JAR@
archive=@ARCHIVE@
archive_bytes=@ARCHIVE_BYTES@
utf8_locale=@LOCALE@
shell_path=@PATH@

# JVM flags. AGENT_BRIDGE_JAVA_OPTS adds to them.
small='-XX:TieredStopAtLevel=1 -XX:CICompilerCount=1 -XX:-UsePerfData'
heap='-XX:+UseSerialGC -Xms8m'
# A start runs mostly in the interpreter, so compiling sooner shortens it.
eager='-XX:CompileThresholdScaling=0.5'
# Nothing here speaks another language, and the JDK's data for those takes 30 ms to open.
english='-Djava.locale.providers=SPI'
# A command is over before faster reflection can pay. picocli is too old for the archive to hold it verified, and
# looks for converters that no option needs.
brief='-Dsun.reflect.inflationThreshold=1000 -XX:-BytecodeVerificationRemote'
brief="$brief -Dpicocli.converters.excludes=java.sql.*,java.time.*"
case $1 in '' | acp | proxy) brief= ;; esac
# Left at its own address, the archive isn't rewritten in memory, so every window's server shares one copy.
shared='-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0'
# Stdout carries the protocol, and the JVM's own messages would go there.
quiet='-Xlog:disable -Xlog:all=warning,cds*=off:stderr -XX:+DisplayVMOutputToStderr'

# The JVM refuses to start with two collectors or with clashing sizes, so the user's choice stands alone.
case "$JAVA_TOOL_OPTIONS $JDK_JAVA_OPTIONS $_JAVA_OPTIONS $AGENT_BRIDGE_JAVA_OPTS" in
  *+Use*GC* | *HeapSize* | *@* | *VMOptionsFile*) heap= ;;
  *-Xm[xs]*) ;;
  # Room for a command to end without a collection.
  *) heap="$heap ${brief:+-Xms48m}" ;;
esac

# An editor started from a dock has a short PATH and no shell profile. The user's own values win.
# A vendor's own program gets no default login folder: if it names none, it runs on the vendor's usual one.
@DEFAULTS@
set -f
IFS=:
# A PATH that nobody chose goes last, or the system's node would hide a version manager's.
stock_path=$PATH
for directory in $PATH; do
  case ${directory#/usr} in
    /bin | /sbin | /games | /local/bin | /local/sbin | /local/games | /snap/bin | "$HOME/.local/bin") ;;
    *) stock_path= ;;
  esac
done
# shellcheck disable=SC2123 # It is built anew just below.
[ -z "$stock_path" ] || PATH=
for directory in $shell_path $stock_path /usr/bin /bin; do
  case ":$PATH:" in *":$directory:"*) ;; *) PATH=${PATH:+$PATH:}$directory ;; esac
done
unset IFS
export PATH

# Java can name a non-ASCII path only under a UTF-8 locale that is really installed.
case ${LC_ALL:-${LC_CTYPE:-$LANG}} in
  *[Uu][Tt][Ff]*) [ "$LC_ALL" = "$utf8_locale" ] || [ "$(locale charmap 2>&1)" = UTF-8 ] ;;
  *) false ;;
esac || export LC_ALL="$utf8_locale"

if [ ! -x "$java" ]; then
  # That Java was upgraded away. Take the first one that can run the jar.
  set +f
  for java in "$JAVA_HOME/bin/java" java "${java%/*/bin/java}"/*/bin/java \
    /opt/homebrew/opt/openjdk*/bin/java /usr/local/opt/openjdk*/bin/java ''; do
    "$java" -jar "$jar" --version </dev/null >/dev/null 2>&1 && break
  done
  set -f
  if [ -z "$java" ]; then
    echo 'agent-bridge needs Java 17 or later and found none. Install it, then run ./install.sh again.' >&2
    exit 1
  fi
  archive=
fi

# The JVM ignores a stale class archive, but a truncated one crashes it.
set -- -jar "$jar" "$@"
if [ -r "$archive" ] && [ "$(wc -c <"$archive")" -eq "$archive_bytes" ]; then
  set -- "-XX:SharedArchiveFile=$archive" "$@"
fi

# shellcheck disable=SC2086 # The flags are meant to split into words.
exec "$java" $small $heap $eager $shared $english $brief $quiet $AGENT_BRIDGE_JAVA_OPTS "$@"
