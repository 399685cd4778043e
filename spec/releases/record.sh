#!/usr/bin/env bash
# record.sh RELEASE: has a built checkout of a release fill its folder of fixtures.
#
# You write save.sh and its inputs. This writes saved/, and as contents.txt what the release itself
# finds when it opens the files.
set -u
release=$(cd "$1" && pwd)
releases=$(cd "$(dirname "$0")" && pwd)
gcsim() { lua5.4 "$release/lua/bin/gcsim" "$@"; }
lua() {
  LUA_PATH_5_4="$release/lua/?.lua;$release/lua/?/init.lua;;" LUA_CPATH_5_4="$release/lua/?.so;;" \
    lua5.4 "$@"
}

cd "$releases/fixtures/$(lua -l gcsim -e 'print(gcsim.version)')" || exit
if [[ ! -d saved ]]; then
  mkdir saved
  # shellcheck source=/dev/null
  source save.sh >/dev/null
fi
shopt -s nullglob
for file in ./*.trace ./*.heapsnapshot saved/*.trace saved/*.heapsnapshot saved/*.lua; do
  [[ $file == *-failure.lua ]] || lua "$releases/contents.lua" "${file#./}"
done >contents.txt
