#!/bin/sh
# pack.sh ROCKSPEC: writes a source rock of the checkout into the current folder, its top.
#
# LuaRocks does not see the system's libraries, and would ask a rocks server for them. So the rock
# carries copies, each with its licence in its opening comment, and depends on Lua alone.
set -eu

rockspec=$(basename "$1")
folder=${rockspec%-*}
top=$PWD
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/$folder/libraries"
cp -R CHANGELOG.md LICENSE Makefile README.md docs lua rockspec spec src "$stage/$folder"
cp "$1" "$stage"
cd "$stage"
rm -f "$folder/lua/gcsim/core.so"

for library in argparse dkjson; do
  cp "$("$LUA" -e "print(assert(package.searchpath('$library', package.path)))")" \
    "$folder/libraries/$library.lua"
  grep -v "^ *\"$library " "$rockspec" >edited
  mv edited "$rockspec"
done

# `luarocks pack` wants the source at an absolute address, which a checkout does not have.
tar -czf "$folder.tar.gz" "$folder"
zip -q "${rockspec%.rockspec}.src.rock" "$rockspec" "$folder.tar.gz"
mv ./*.src.rock "$top"
