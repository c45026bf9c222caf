# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it changes to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${WAVECHECK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wavecheck}

say() { printf '%s\n' "$*" >&2; }

is_debian_12() {
  # shellcheck source=/dev/null
  [ -r /etc/os-release ] && (. /etc/os-release && [ "${ID:-}:${VERSION_ID:-}" = debian:12 ])
}

# apt_install PACKAGE...
# Debian 12 has LLVM 22 only in its security suite, which a root fresh from
# debootstrap lacks. There the same mirror's is used for this one call; apt's settings are left as they are.
apt_install() (
  local as_root=() options=() sources mirror
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  if [[ " $* " == *"-22"[\ -]* && -z $(apt-cache madison clang-22) ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
    [ -n "$mirror" ] || { say "LLVM 22 is in Debian's bookworm-security suite: add that to apt's sources." && exit 3; }
    say "LLVM 22 is in Debian's bookworm-security suite, which apt's sources lack; using it for this once."
    sources=$(mktemp -d)
    trap 'rm -rf "$sources"' EXIT
    cp -a /etc/apt/sources.list.d/. "$sources"
    echo "deb ${mirror%/}-security bookworm-security main" >"$sources/wavecheck.list"
    options=(-o "Dir::Etc::SourceParts=$sources")
    "${as_root[@]}" apt-get "${options[@]}" update -qq
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get "${options[@]}" install -y -qq --no-install-recommends "$@"
)

# install_packages GROUP...: installs what is missing of the lists scripts/packages/GROUP.
install_packages() {
  local package wanted missing=()
  mapfile -t wanted < <(grep -hv '^#' "${@/#/scripts/packages/}" | sort -u)
  if ! is_debian_12; then
    say "Packages are installed automatically on Debian 12 only. If a step fails here, install the equivalents of:"
    say "  ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    # A tool that came from elsewhere, such as npm from a Node.js archive, is as good as Debian's.
    command -v "$package" >/dev/null && continue
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
    say "There is no sudo here. As root, run: apt-get install ${missing[*]}"
    exit 3
  fi
  say "Installing: ${missing[*]}"
  apt_install "${missing[@]}" >&2
}

# conda_environment NAME PACKAGE...: prints the folder of a cached conda-forge environment, creating it if needed.
conda_environment() {
  local folder="$cache/$1"
  shift
  if [ "$(cat "$folder/.packages" 2>/dev/null)" != "$*" ]; then
    say "Installing from conda-forge: $*"
    rm -rf "$folder"
    micromamba create -y -q -p "$folder" -c conda-forge "$@" >&2 || return
    echo "$*" >"$folder/.packages"
  fi
  echo "$folder"
}

# build PRESET [TARGET...]: installs what the preset needs, and builds.
build() {
  local preset=$1
  shift
  if [ "$preset" = no-emulator ]; then
    install_packages build
  else
    install_packages build emulator
  fi
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target "$@"} >&2
}
