# gcc and clang build without a warning.
need_compiler
need_debian clang

# With no -Werror, gcc's objects are those of the usual build, and the cache repeats their warnings.
builds_quietly() {
  local said
  said=$(make BUILD="$scratch/$1" MODULE="$scratch/$1/core.so" CC="$1" 2>&1) && [[ -z $said ]] && return
  echo "$said"
  return 1
}

check "gcc builds without a warning" builds_quietly cc
check "clang builds without a warning" builds_quietly clang

refuses_32_bits() {
  cp -RL /usr/include/lua5.4 "$scratch/32"
  sed -i 's/^#define LUA_32BITS.*/#define LUA_32BITS 1/' "$scratch/32/luaconf.h"
  local said
  ! said=$(cc -Isrc -I"$scratch/32" -fsyntax-only src/binding/module.c 2>&1) &&
    [[ $said == *"built without LUA_32BITS"* ]]
}

check "a Lua with 32-bit numbers is refused" refuses_32_bits
