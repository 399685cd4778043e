need_specs
need_debian luarocks

checkout=$scratch/gcsim
fresh_clone "$checkout"

mkdir "$scratch/elsewhere"
cat >"$scratch/elsewhere/mine.lua" <<'SCENARIO'
return function(vm)
  vm:build("tree", 1000)
  vm:churn(10)
  assert(vm:collect().live == 1000)
end
SCENARIO

user() { as_new_user "$scratch/home" MAKEFLAGS="$MAKEFLAGS" "$@"; }

rocks() { user luarocks --lua-version=5.4 --tree="$tree" "$@"; }

from_source_rock() { user make -C "$checkout" rock && rocks install "$checkout"/gcsim-*.src.rock; }

from_binary_rock() {
  tree=$scratch/from_source_rock rocks pack gcsim && rocks install ./gcsim-*.rock
}

# `luarocks make` takes the libraries from a rocks server. Debian's packages stand in for one.
from_checkout() {
  echo 'rocks_provided = { argparse = "0.7.1-1", dkjson = "2.6-1" }' >provided.lua &&
    cd "$checkout" &&
    user LUAROCKS_CONFIG="$scratch/provided.lua" luarocks --lua-version=5.4 --tree="$tree" make
}

# Installs into an empty tree, and uses the command and the modules from another folder.
install_and_run() (
  tree=$scratch/$1
  (cd "$scratch" && "$1") &&
    diff --recursive --exclude=core.so "$checkout/lua/gcsim" "$tree/share/lua/5.4/gcsim" &&
    cd "$scratch/elsewhere" &&
    "$tree/bin/gcsim" compare mine.lua | grep reversal &&
    "$tree/bin/gcsim" run binary-trees --param depth=10 --format json | grep -o '"allocated":135854' &&
    eval "$(rocks path)" &&
    lua5.4 -l gcsim -l gcsim.busted -e 'gcsim.run("mine.lua")' &&
    [[ $(rocks show --mversion gcsim) == "$(lua5.4 -l gcsim -e 'print(gcsim.version)')"-* ]]
)

without_system_libraries() {
  local tree=$scratch/from_source_rock
  LUA_PATH_5_4="$tree/share/lua/5.4/?.lua;$tree/share/lua/5.4/?/init.lua" \
    LUA_CPATH_5_4="$tree/lib/lua/5.4/?.so" lua5.4 -l gcsim.cli -e ''
}

check "installs from a source rock" install_and_run from_source_rock
check "that rock needs no library of the system" without_system_libraries
check "installs from a binary rock" install_and_run from_binary_rock
check "installs from the checkout" install_and_run from_checkout
