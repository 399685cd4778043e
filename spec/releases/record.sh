#!/usr/bin/env bash
# record.sh RELEASE: has a built checkout of a release fill its folder of fixtures.
#
# You write save.sh, commands.txt, program.lua and their inputs. This writes saved/, and the
# release's answers as commands.out and program.out.
set -u
release=$(cd "$1" && pwd)
export LUA_PATH_5_4="$release/lua/?.lua;$release/lua/?/init.lua;;" LUA_CPATH_5_4="$release/lua/?.so;;"
gcsim() { lua5.4 "$release/lua/bin/gcsim" "$@"; }

cd "$(dirname "$0")/fixtures/$(lua5.4 -l gcsim -e 'print(gcsim.version)')" || exit
fixtures=$PWD
mkdir -p saved
# shellcheck source=/dev/null
source save.sh >/dev/null

# The commands write files, so they run in a copy.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R . "$copy"
cd "$copy" || exit
lua5.4 program.lua >"$fixtures/program.out" || exit
while read -r command; do
  echo "\$ $command"
  eval "$command" </dev/null
  echo "[exit $?]"
done <commands.txt >"$fixtures/commands.out"
