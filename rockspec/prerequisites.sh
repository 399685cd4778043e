#!/bin/sh
# prerequisites.sh GOAL...: installs the system packages that these goals of the Makefile lack.
# It tries each tool and library itself, so one that came from elsewhere counts too.
set -eu

has() { command -v "$1" >/dev/null; }
# shellcheck disable=SC2086 # CC may be several words.
has_header() { echo "#include <$1>" | $CC -E -I"$LUA_INCDIR" - >/dev/null 2>&1; }

lua_runs() { "$LUA" -e "assert(_VERSION >= 'Lua 5.4'); $1" >/dev/null 2>&1; }

missing=
lacks() { missing="$missing $*"; }

has_header stdio.h || lacks gcc libc6-dev
lua_runs "" || lacks lua5.4
has_header lua.h || lacks liblua5.4-dev
lua_runs "require 'argparse'" || lacks lua-argparse
lua_runs "require 'dkjson'" || lacks lua-dkjson
case " $* " in *" test "*) has busted || lacks lua-busted ;; esac
case " $* " in *"rock "*) has zip || lacks zip ;; esac
case " $* " in *" install-rock "*) has luarocks || lacks luarocks ;; esac

[ -n "$missing" ] || exit 0

if ! has apt-get; then
  echo >&2 "gcsim needs what Debian calls:$missing
This system has no apt-get, so please install their equivalents. For a library lua-NAME:
  luarocks --lua-version=5.4 install NAME
If Lua 5.4 or 5.5 is here already, tell make where: LUA=its-command LUA_INCDIR=the-folder-of-lua.h"
  exit 1
fi

install="apt-get install --yes --no-install-recommends$missing"
if [ "$(id -u)" = 0 ]; then
  as_root=
elif has sudo; then
  as_root="sudo "
else
  echo "gcsim lacks some packages, and there is no sudo. Run this as root, and try again:" >&2
  echo "  apt-get update && $install" >&2
  exit 1
fi

say_and_run() {
  echo "+ $1"
  $1
}

echo "Installing the packages that gcsim lacks:$missing"
# One unreachable source fails the update, although the others may have all that is needed.
say_and_run "${as_root}apt-get update" || true
say_and_run "$as_root$install"
