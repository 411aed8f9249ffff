# shellcheck shell=bash
# What the project's scripts share: installing what this machine lacks. Source it from the project's root.

# tests/editors/support/programs.mjs looks in the same place.
cache=${CYCLENS_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cyclens-tests}

fail() {
  echo "$0: $*" >&2
  exit 2
}

has() { command -v "$1" >/dev/null; }

# Each argument is a program or a file, a colon, and the package that has it.
install_from_debian() {
  local missing=() pair sudo=()
  for pair in "$@"; do
    has "${pair%:*}" || [[ $pair == /* && -e ${pair%:*} ]] || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  has apt-get || fail "install your system's equivalents of these Debian packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Takes a folder in the cache, a file that shows it complete, and the packages.
install_from_conda_forge() {
  local folder=$cache/$1 proof=$2
  shift 2
  [[ -e $folder/$proof ]] && return
  has micromamba ||
    fail "$* comes from conda-forge, which needs micromamba on the PATH:" \
      "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  echo "Installing $* into $folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
}
