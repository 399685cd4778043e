#!/usr/bin/env bash
# with-tools.sh GOAL: installs the tools that the playground's build lacks, and makes GOAL with them.
# shellcheck disable=SC2154 # tools.sh sets $tools.
set -e
# shellcheck source=/dev/null
source .ci/tools.sh

[[ -d $tools/binaryen ]] || echo "Installing the playground's tools in $tools. This takes minutes."
need_conda emscripten 4.0.9 emscripten
need_conda binaryen 121 binaryen # the one that comes with that Emscripten is too old for it
need_debian lua-argparse lua-dkjson
need_debian_source lua5.4
need_npm esbuild 0.28.2
need_npm marked 18.4.5
need_npm fflate 0.8.4
need_npm @codemirror/state 6.7.6
need_npm @codemirror/view 6.44.5
need_npm @codemirror/language 6.13.1
need_npm @codemirror/commands 6.11.2
need_npm @codemirror/legacy-modes 6.5.5

export PATH=$tools/emscripten/bin:$PATH EM_BINARYEN_ROOT=$tools/binaryen
export EMSCRIPTEN=$tools/emscripten/lib/emscripten-4.0.9 LUA_SOURCE=$tools/sources/lua5.4/src
exec make "$1"
