# shellcheck shell=sh
# Finds the programs that a script lacks, and installs them with the system's package manager if the user agrees.
# install.sh and the scripts in .ci read this file. The PATH may be almost empty, so it uses few other programs.

# Maven prefers JAVA_HOME too, so the jar is built and run by one Java.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

has_tool() {
  case $1 in
    jdk)
      version=$("$java" -version 2>&1) || return 1
      version=${version#*version \"}
      [ "${version%%[!0-9]*}" -ge 17 ] 2>/dev/null && command -v "${java}c" >/dev/null
      ;;
    # Without Apple's developer tools, a Mac has a git that only fails.
    git) git --version >/dev/null 2>&1 ;;
    venv) /usr/bin/python3 -c 'import ensurepip' 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# Prints those of the named tools that this machine lacks.
lacking() {
  for tool; do has_tool "$tool" || printf '%s ' "$tool"; done
}

title_of() {
  case $1 in
    jdk) echo 'a JDK (version 17 or later)' ;;
    mvn) echo Maven ;;
    bwrap) echo bubblewrap ;;
    venv) echo "Python's venv" ;;
    *) echo "$1" ;;
  esac
}

# Prints the package that has the tool $2 under the package manager $1.
package_of() {
  case $1:$2 in
    apt-get:jdk)
      # The default JDK of these releases is too old.
      if grep -qsE 'CODENAME=(bullseye|focal|jammy)' /etc/os-release 2>/dev/null; then
        echo openjdk-17-jdk-headless
      else
        echo default-jdk-headless
      fi
      ;;
    dnf:jdk | zypper:jdk) echo java-21-openjdk-devel ;;
    pacman:jdk) echo jdk-openjdk ;;
    apk:jdk) echo openjdk17-jdk ;;
    brew:jdk) echo temurin ;;
    *:mvn) echo maven ;;
    *:bwrap) echo bubblewrap ;;
    brew:node | brew:npm) echo node ;;
    *:node) echo nodejs ;;
    dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
    apt-get:venv) echo python3-venv ;;
    pacman:venv | brew:venv) echo python ;;
    *:venv) echo python3 ;;
    dnf:ps | pacman:ps) echo procps-ng ;;
    *:ps) echo procps ;;
    *:wineserver) echo wine64 ;;
    *) echo "$2" ;;
  esac
}

# Prints one command that installs the named tools, or nothing if the system has no package manager that we know.
command_for() {
  sudo='sudo '
  if [ "$(id -u 2>/dev/null)" = 0 ]; then sudo=; fi
  for manager in apt-get dnf pacman zypper apk brew ''; do
    if command -v "$manager" >/dev/null; then break; fi
  done
  packages=
  for tool; do packages="$packages $(package_of "$manager" "$tool")"; done
  case $manager in
    apt-get) echo "${sudo}apt-get update && ${sudo}apt-get install -y --no-install-recommends$packages" ;;
    dnf | zypper) echo "$sudo$manager install -y$packages" ;;
    pacman) echo "${sudo}pacman -S --needed --noconfirm$packages" ;;
    apk) echo "${sudo}apk add$packages" ;;
    brew) echo "brew install$packages" ;;
  esac
}

titles_of() {
  titles=
  for tool; do titles="$titles${titles:+, }$(title_of "$tool")"; done
  echo "$titles"
}

# Makes sure that the tools in $2 are here, and exits if they aren't. Those in $3 are only offered. $1 is "yes" if the
# user has agreed beforehand.
# shellcheck disable=SC2086 # The lists are meant to split into words.
provide() {
  agreed=$1 needed=$(lacking $2) wanted=$(lacking ${3-})
  can_ask=no
  if [ -t 0 ] && [ -t 2 ]; then can_ask=yes; fi
  line=$(command_for $needed $wanted)
  if [ -z "$needed" ] && { [ -z "$wanted" ] || [ -z "$line" ] || [ "$agreed$can_ask" = nono ]; }; then return; fi

  [ -z "$needed" ] || echo "This machine lacks $(titles_of $needed)." >&2
  [ -z "$wanted" ] || echo "The sandbox for queued tasks and for checks needs $(titles_of $wanted)." >&2
  if [ -z "$line" ]; then
    echo 'Install that with your package manager, and run this again. A Mac can get one from https://brew.sh.' >&2
    exit 1
  fi
  printf 'This command installs what is missing:\n\n  %s\n\n' "$line" >&2
  if [ "$agreed$can_ask" = noyes ]; then
    printf 'Run it now? [y/N] ' >&2
    read -r reply || reply=
    case $reply in [Yy] | [Yy][Ee][Ss]) agreed=yes ;; esac
  fi
  if [ "$agreed" = yes ]; then
    DEBIAN_FRONTEND=noninteractive /bin/sh -c "$line" >&2 || echo 'That command failed.' >&2
  elif [ -n "$needed" ]; then
    echo 'Run it, and then start this again.' >&2
    exit 1
  fi

  needed=$(lacking $needed)
  [ -n "$needed" ] || return 0
  echo "This machine still lacks $(titles_of $needed)." >&2
  case $needed in jdk*) echo "The Java in use is \"$java\". If another one is new enough, set JAVA_HOME to its folder." >&2 ;; esac
  exit 1
}
