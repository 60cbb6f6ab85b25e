#!/bin/sh
# Starts agent-bridge. `agent-bridge install` writes this file, and replaces it without asking.
# Every editor window runs it, so the usual path starts as few programs as it can.

# The installer fills in these values.
java=@JAVA@
jar=@JAR@
archive=@ARCHIVE@
archive_bytes=@ARCHIVE_BYTES@
utf8_locale=@LOCALE@
shell_path=@PATH@

# JVM flags. AGENT_BRIDGE_JAVA_OPTS adds to them.
small='-XX:TieredStopAtLevel=1 -XX:CICompilerCount=1 -XX:-UsePerfData'
heap='-XX:+UseSerialGC -Xms8m'
# Start-up code runs mostly in the interpreter, so compiling sooner shortens the start.
eager='-XX:CompileThresholdScaling=0.5'
# All our output is in English, and the JDK's data for other locales takes 30 ms to open.
english='-Djava.locale.providers=SPI'
# These flags are for short commands, not for servers. A command ends before compiled reflection could pay off.
# picocli's class files are too old for the archive to store them as verified. picocli also looks for converters that
# none of our options needs.
short_lived='-Dsun.reflect.inflationThreshold=1000 -XX:-BytecodeVerificationRemote'
short_lived="$short_lived -Dpicocli.converters.excludes=java.sql.*,java.time.*"
case $1 in '' | acp | proxy) short_lived= ;; esac
# An archive that is mapped at its original address isn't rewritten in memory, so all servers share one copy of it.
shared='-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0'
# Stdout carries the protocol, and the JVM's own messages would go there.
quiet='-Xlog:disable -Xlog:all=warning,cds*=off:stderr -XX:+DisplayVMOutputToStderr'

# The JVM refuses to start with two collectors or with clashing heap sizes, so we add no heap flag that could clash with
# the user's.
case "$JAVA_TOOL_OPTIONS $JDK_JAVA_OPTIONS $_JAVA_OPTIONS $AGENT_BRIDGE_JAVA_OPTS" in
  *+Use*GC* | *HeapSize* | *@* | *VMOptionsFile*) heap= ;;
  *-Xm[xs]*) ;;
  # A short command gets enough heap to finish without a garbage collection.
  *) heap="$heap ${short_lived:+-Xms48m}" ;;
esac

# An editor started from a dock has a short PATH and no shell profile, so these defaults stand in. The user's own values
# win.
# A host may leave the placeholder of a variable that isn't set as it is, and that is no value.
# A vendor's own program gets no default login folder: if it names none, it is using the vendor's usual one.
@DEFAULTS@
set -f
IFS=:
# If PATH has only the system's default directories, it goes after the installer's PATH. Otherwise the system's node
# would hide a version manager's.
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
  # An upgrade has removed the installer's Java. Take the first one that can run the jar.
  set +f
  for java in "$JAVA_HOME/bin/java" java "${java%/*/bin/java}"/*/bin/java \
    /opt/homebrew/opt/openjdk*/bin/java /usr/local/opt/openjdk*/bin/java ''; do
    "$java" -jar "$jar" --version </dev/null >/dev/null 2>&1 && break
  done
  set -f
  if [ -z "$java" ]; then
    echo 'agent-bridge needs Java 17 or later and found none. Install Java, or the npm package, which has its own.' >&2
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
exec "$java" $small $heap $eager $shared $english $short_lived $quiet $AGENT_BRIDGE_JAVA_OPTS "$@"
