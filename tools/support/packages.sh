# shellcheck shell=bash
# The Debian packages that each job needs, and how a script gets them.

# shellcheck disable=SC2034 # The scripts that source this file use the lists.
{
  library_packages=(bazel-bootstrap gcc g++ libc6-dev libxxhash-dev uthash-dev)
  build_packages=("${library_packages[@]}" help2man pkgconf zlib1g-dev libicu-dev libelf-dev libjs-chart.js esbuild)
  ghc_packages=(ghc libgmp-dev)
  browser_packages=(chromium chromium-driver python3-selenium fonts-dejavu-core)
  python_packages=(python3-dev python3-numpy python3-flask python3-pip python3-venv mypy)
  lua_packages=(lua5.{1..4} liblua5.1-0-dev liblua5.{2..4}-dev luajit libluajit-5.1-dev lua-penlight luarocks neovim)
  runtime_packages=("${python_packages[@]}" ghc ghc-prof libghc-ghc-events-dev guile-3.0 guile-3.0-dev "${lua_packages[@]}")
  test_packages=(
    libgtest-dev python3-pytest python3-pytest-xdist golang-go git cmake dpkg-dev groff-base zsh time
    cabal-install mit-scheme "${runtime_packages[@]}" "${browser_packages[@]}"
  )
  # clang-tidy reads the benchmarks too, and so the headers of their peer.
  lint_packages=(clang-format clang-tidy libabsl-dev shellcheck hlint lua-check mypy flake8 black)
  fuzz_packages=(clang libclang-rt-14-dev)
  bench_packages=(libabsl-dev python3 time valgrind "${runtime_packages[@]}" "${browser_packages[@]}")
}

# Installs those of the named packages that are missing. Where it cannot, it
# lists them: on other systems the script then goes on, as they may be present.
need_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This needs what Debian calls: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda_program PROGRAM PACKAGE, for the few tools that Debian 12 lacks.
# They come from conda-forge and stay in the user's cache.
need_conda_program() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/heapcensus-toolchains/$2
  PATH=$PATH:$home/bin
  command -v "$1" >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs $1: put it on PATH, or install micromamba to have it fetched" >&2
    return 1
  fi
  echo "Installing $2 in $home" >&2
  micromamba create -y -q -p "$home" -c conda-forge "$2" >&2
}

# need_program_of_server PROGRAM PACKAGE. Installing such a package would start
# its server, so only the program is unpacked, into the user's cache.
need_program_of_server() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/heapcensus-toolchains/$2
  PATH=$PATH:$home/usr/bin
  command -v "$1" >/dev/null && return
  echo "Unpacking $1 in $home" >&2
  mkdir -p "$home" && (
    cd "$home" && apt-get download -qq "$2" >&2 &&
      dpkg-deb --fsys-tarfile "$2"_*.deb | tar -x "./usr/bin/$1" && rm "$2"_*.deb
  )
}
