# What the steps share. Each need_* function installs only what is missing.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/gcsim-tools
# Many steps build the same source with the same flags, so they share ccache.
export CCACHE_DIR=${CCACHE_DIR:-$tools/ccache}
export PATH=$tools/bin:/usr/lib/ccache:$tools/npm/node_modules/.bin:$PATH:$tools/conda/bin
export NODE_PATH=$tools/npm/node_modules

jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export MAKEFLAGS="--jobs=$jobs --silent"

# need_debian PACKAGE...: on other systems, the equivalents must be installed already.
need_debian() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable source fails the update, although the others may have all that is needed.
  [[ -f ${scratch-}/updated ]] || "${as_root[@]}" apt-get update -qq || true
  [[ -z ${scratch-} ]] || touch "$scratch/updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# need_debian_source PACKAGE: unpacks it in $tools/sources/PACKAGE. Few systems list their sources
# for apt, so it gets a list and an index of its own.
need_debian_source() (
  [[ -d $tools/sources/$1 ]] && exit 0
  need_debian dpkg-dev xz-utils
  mkdir -p "$tools"/sources/apt/{parts,lists/partial}
  cd "$tools/sources/apt" || exit
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [[ -f $list ]] && sed -E 's/^(Types: *)?deb( |$)/\1deb-src\2/' "$list" >"parts/${list##*/}"
  done
  apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/parts"
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update || true
  "${apt[@]}" source --download-only --only-source "$1" && rm -rf unpacked &&
    dpkg-source --no-check -x "$1"_*.dsc unpacked >/dev/null && mv unpacked "../$1"
)

# Playwright needs Node 20, and Debian 12 has 18.
need_node() {
  command -v npm >/dev/null && node -e 'process.exit(+(parseInt(process.versions.node) < 20))' && return 0
  need_conda nodejs '22.*'
  mkdir -p "$tools/bin"
  ln -sf "$tools"/conda/bin/{node,npm} "$tools/bin"
  hash -r
}

# need_npm PACKAGE VERSION
need_npm() {
  need_node
  grep -qs "\"version\": \"$2\"" "$NODE_PATH/$1/package.json" && return 0
  mkdir -p "$tools/npm"
  npm install --prefix "$tools/npm" --save-exact --no-audit --no-fund "$1@$2"
}

# need_conda PACKAGE VERSION [FOLDER]: in a folder of its own, a package stays off the PATH.
need_conda() {
  local prefix=$tools/${3:-conda}
  compgen -G "$prefix/conda-meta/$1-$2-*" >/dev/null && return 0
  if ! command -v micromamba >/dev/null; then
    echo "CI takes $1 from conda-forge, and needs micromamba on the PATH for that." >&2
    return 1
  fi
  need_debian ca-certificates
  local verb=create
  [[ -d $prefix/conda-meta ]] && verb=install
  micromamba "$verb" --yes --prefix "$prefix" \
    --override-channels --channel conda-forge "$1=$2" >/dev/null
}

need_compiler() { need_debian build-essential ccache lua5.4 liblua5.4-dev; }

need_specs() {
  need_compiler
  need_debian lua-busted lua-argparse lua-dkjson
}

# The specs that use these are pending without them.
need_optional_programs() {
  need_debian graphviz python3 parallel lua5.1
  need_node
}

need_formatters() {
  need_debian git clang-format
  need_npm @johnnymorganz/stylua-bin 2.5.2
  need_npm @biomejs/biome 2.6.11
}

# each_file PATTERN... -- COMMAND...: runs COMMAND on the project's files that match.
each_file() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 "${@:2}"
}

# What a release saved stays as it is.
each_source() { each_file ':!spec/releases/fixtures/*/saved/*' "$@"; }

each_c_file() { each_source '*.c' '*.h' -- "$@"; }

each_web_file() { each_source '*.js' '*.css' -- "$@"; }

each_lua_file() { each_source '*.lua' '*.rockspec' lua/bin/gcsim .busted .luacheckrc -- "$@"; }

# fresh_clone FOLDER: a copy of the project's files as they are now, with nothing built.
fresh_clone() {
  need_debian git
  mkdir -p "$1"
  each_file . -- cp --parents --target-directory="$1"
}

# as_new_user HOME COMMAND...: runs COMMAND with that home, and none of this shell's settings but
# its way to the network, to Node and to the compiler's cache.
as_new_user() {
  mkdir -p "$1"
  need_debian ccache
  env -i HOME="$1" CCACHE_DIR="$CCACHE_DIR" \
    PATH="$tools/bin:/usr/lib/ccache:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} "${@:2}"
}

# sanitized_specs NAME RUNTIME FLAGS [VARIABLE=VALUE]...: builds the module with FLAGS, and runs
# `make test` in a Lua that loads that build. That Lua is a copy with the sanitizer's runtime added:
# LD_PRELOAD would bring it into every other program that the specs start.
sanitized_specs() {
  local build=$PWD/build/$1 plain=${LUA:-$(command -v lua5.4)}
  make # Children with a limit on their memory or stack use the plain build.
  mkdir -p "$build"
  need_debian patchelf
  patchelf --add-needed "$(gcc -print-file-name="$2")" --output "$build/lua5.4" "$plain"
  cat >"$build/lua" <<WRAPPER
#!/bin/sh
exec '$build/lua5.4' -e '
  package.preload["gcsim.core"] = assert(package.loadlib("$build/core.so", "luaopen_gcsim_core"))
' "\$@"
WRAPPER
  chmod +x "$build/lua"
  local variables=(BUILD="build/$1" MODULE="build/$1/core.so" CC=gcc "LDFLAGS=-Wl,-z,nodelete"
    CFLAGS="-O1 -g -fno-omit-frame-pointer $3")
  make "${variables[@]}" # `make test` first tries its Lua, which cannot start without this build.
  GCSIM_SANITIZED_LUA=$build/lua GCSIM_PLAIN_LUA=$plain \
    specs make test LUA="build/$1/lua" "${variables[@]}" "${@:4}"
}
