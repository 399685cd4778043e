# Other Luas than the system's, each with what the specs need, in a folder of its own.

# add_libraries FOLDER VERSION COMPILER: gives that Lua Debian's argparse, dkjson and busted.
add_libraries() {
  local modules=$1/share/lua/$2 binaries=$1/lib/lua/$2 lfs=$tools/sources/lua-filesystem/src
  local file variable
  need_specs
  need_debian_source lua-filesystem
  mkdir -p "$modules" "$binaries"
  cp -RL /usr/share/lua/5.4/{argparse,dkjson,busted,cliargs,luassert,mediator,pl,say,term}* "$modules"

  # Lua 5.5 refuses an assignment to the variable of a loop, so these loops get a copy of it.
  for file in pl/seq:v pl/lapp:line pl/tablex:k pl/app:k busted/modules/files/moonscript:line; do
    variable=${file#*:}
    sed -Ei "/^ *for +$variable\b.* in .* do *$/ s/$/ local $variable = $variable/" \
      "$modules/${file%:*}.lua"
  done

  # busted asks its two other C modules only for the time, and whether it writes to a terminal.
  echo 'return { gettime = os.time, monotime = os.time }' >"$modules/system.lua"
  echo 'return { isatty = function() return false end }' >"$modules/term/core.lua"
  sed 's/<= 504/<= 505/' "$lfs/lfs.c" |
    "$3" -O2 -shared -fPIC -I"$1/include" -I"$lfs" -x c - -o "$binaries/lfs.so"
}

# install_release VERSION: a release of Lua from conda-forge.
install_release() {
  local home=$tools/luas/$1
  need_conda lua "$1" "luas/$1"
  need_debian patchelf
  patchelf --set-rpath "$home/lib" "$home/bin/lua" # so that a copy of it works too
  add_libraries "$home" "${1%.*}" gcc
}

# install_built NAME COMPILER [EMULATOR...]: Debian's Lua 5.4, from that compiler.
install_built() {
  local home=$tools/luas/$1
  need_debian_source lua5.4
  rm -rf "$home"
  mkdir -p "$home"/{bin,include,objects}
  cp "$tools"/sources/lua5.4/src/*.[ch] "$home/objects"
  (
    cd "$home/objects" || exit
    rm luac.c
    sed -i -e "s|^#define LUA_ROOT\b.*|#define LUA_ROOT \"$home/\"|" -e '/lua5.4-deb-multiarch/d' luaconf.h
    printf '%s\n' *.c | xargs -P "$jobs" -n 4 "$2" -c -O2 -DLUA_USE_LINUX -DDEB_HOST_MULTIARCH='"none"'
    "$2" ./*.o -Wl,-E -lm -ldl -o lua
    cp {lua,luaconf,lualib,lauxlib}.h ../include
  )
  printf '#!/bin/sh\nexec %s "%s" "$@"\n' "${*:3}" "$home/objects/lua" >"$home/bin/lua"
  chmod +x "$home/bin/lua"
  add_libraries "$home" 5.4 "$2"
}

# need_lua NAME: 5.4.8 or 5.5.0, or 5.4 for musl or aarch64. It sets LUA, LUA_INCDIR and CC for make.
need_lua() {
  local home=$tools/luas/$1 install
  case $1 in
    musl)
      need_debian musl-tools
      CC=musl-gcc install=(install_built musl musl-gcc)
      ;;
    aarch64)
      need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
      CC=aarch64-linux-gnu-gcc
      install=(install_built aarch64 "$CC" qemu-aarch64 -L /usr/aarch64-linux-gnu)
      ;;
    *) CC=cc install=(install_release "$1") ;;
  esac
  compgen -G "$home/lib/lua/*/lfs.so" >/dev/null || "${install[@]}"
  export LUA=$home/bin/lua GCSIM_PLAIN_LUA=$home/bin/lua LUA_INCDIR=$home/include CC
}

# use_lua NAME: goes to a copy of the checkout that builds for that Lua. The copy stays in build/,
# so the next step that names this Lua compiles only what has changed.
use_lua() {
  local copy=build/luas/$1
  need_lua "$1"
  need_debian git
  mkdir -p "$copy"
  find "$copy" -path "$copy/build" -prune -o -type f ! -name core.so -exec rm {} +
  each_file . -- cp --parents --preserve=mode,timestamps --target-directory="$copy"
  cd "$copy" || return
}
