# LuaRocks installs gcsim from a source rock, a binary rock, a git URL and the checkout, and the
# source rock for Lua 5.5 too. Each copy runs the command and a busted spec from another folder.
need_specs
need_debian luarocks git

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

cat >"$scratch/elsewhere/main_job_spec.lua" <<'SPEC'
local gcsim = require "gcsim"
require "gcsim.busted"

it("collects at a threshold, with the chosen strategy, and times that", function()
  local vm <close> = gcsim.new { threshold = 100, strategy = "reversal" }
  local kept, lost = vm:push_pair(1, 2), vm:push_pair(3, 4)
  vm:pop()
  vm:churn(50)
  assert.is_alive(vm, lost)
  vm:churn(50)
  assert.is_collected(vm, lost)
  assert.is_reachable(vm, kept)
  assert.is_true(vm:stats().mark_ns > 0)
end)

it("runs a scenario under each strategy", function()
  local results = gcsim.compare("mine.lua", { strategy = { "stack", "queue" } })
  assert.same({ "stack", "queue" }, { results[1].options.strategy, results[2].options.strategy })
  assert.is_true(results[2].stats.mark_ns > 0)
end)
SPEC

lua=lua5.4 lua_version=5.4 luarocks=luarocks

user() { as_new_user "$scratch/home" MAKEFLAGS="$MAKEFLAGS" "$@"; }

rocks() { user "$luarocks" --lua-version="$lua_version" --tree="$tree" "$@"; }

from_source_rock() {
  user make -C "$checkout" rock LUA="$lua" && rocks install "$checkout"/gcsim-*.src.rock
}

from_binary_rock() {
  tree=$scratch/5.4/from_source_rock rocks pack gcsim && rocks install ./gcsim-*.rock
}

# A rockspec takes the libraries from a rocks server. Debian's packages stand in for one.
echo 'rocks_provided = { argparse = "0.7.1-1", dkjson = "2.6-1" }' >"$scratch/provided.lua"
provided_rocks() {
  user LUAROCKS_CONFIG="$scratch/provided.lua" luarocks --lua-version=5.4 --tree="$tree" "$@"
}

from_checkout() { cd "$checkout" && provided_rocks make rockspec/gcsim-[0-9]*.rockspec; }

from_git() {
  user git -C "$checkout" init --quiet &&
    user git -C "$checkout" add . &&
    user git -C "$checkout" -c user.name=CI -c user.email=ci@localhost commit --quiet -m "All" &&
    sed "s|/path/to/gcsim|$checkout|" "$checkout/rockspec/gcsim-dev-1.rockspec" >gcsim-dev-1.rockspec &&
    provided_rocks install gcsim-dev-1.rockspec
}

# install_and_run WAY VERSION: installs into an empty tree, and uses the command and the modules
# from another folder.
install_and_run() (
  tree=$scratch/$lua_version/$1
  (cd "$scratch" && "$1") &&
    diff --recursive --exclude=core.so "$checkout/lua/gcsim" "$tree/share/lua/$lua_version/gcsim" &&
    [[ $(rocks show --mversion gcsim) == "$2"-1 ]] &&
    cmp "$checkout/CHANGELOG.md" "$(rocks show --rock-dir gcsim)/CHANGELOG.md" &&
    cd "$scratch/elsewhere" &&
    "$tree/bin/gcsim" compare mine.lua | grep reversal &&
    "$tree/bin/gcsim" run binary-trees --param depth=10 --format json | grep -o '"allocated":135854' &&
    eval "$(rocks path)" &&
    "$lua" /usr/bin/busted main_job_spec.lua
)

without_system_libraries() {
  local tree=$scratch/5.4/from_source_rock
  LUA_PATH_5_4="$tree/share/lua/5.4/?.lua;$tree/share/lua/5.4/?/init.lua" \
    LUA_CPATH_5_4="$tree/lib/lua/5.4/?.so" lua5.4 -l gcsim.cli -e ''
}

version=$(lua5.4 -e 'print((dofile "lua/gcsim/version.lua"))')
check "installs from a source rock" install_and_run from_source_rock "$version"
check "that rock needs no library of the system" without_system_libraries
check "installs from a binary rock" install_and_run from_binary_rock "$version"
check "installs from a git URL" install_and_run from_git dev
check "installs from the checkout" install_and_run from_checkout "$version"

need_lua 5.5.0
need_conda luarocks 3.13.0 luas/5.5.0
lua=$LUA lua_version=5.5 luarocks=${LUA}rocks
check "installs for Lua 5.5" install_and_run from_source_rock "$version"
