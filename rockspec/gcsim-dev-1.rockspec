rockspec_format = "3.0"
package = "gcsim"
version = "dev-1"

-- The latest commit of a repository. gcsim has no public one, so put the address of yours here.
-- `luarocks make` builds the checkout, and needs none.
source = { url = "git+file:///path/to/gcsim" }

description = {
  summary = "A laboratory for garbage collectors",
  detailed = [[
    A small VM whose heap is scripted from Lua. It runs one scenario under different mark
    strategies, collectors and thresholds, and reports the time and space that each takes.
    It also grades collectors written in Lua, and profiles the memory of real Lua programs.
  ]],
  license = "MIT",
  labels = { "benchmark", "commandline", "simulation" },
}

supported_platforms = { "unix" }
dependencies = {
  -- LuaRocks knows no more of Lua's version than 5.4. The build refuses 5.4.0 and 5.4.1.
  "lua >= 5.4, < 5.6",
  "argparse >= 0.7",
  "dkjson >= 2.6",
}
test_dependencies = { "busted >= 2.1" }

build = {
  type = "make",
  variables = {
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA = "$(LUA)",
    LUA_INCDIR = "$(LUA_INCDIR)",
    INST_BINDIR = "$(BINDIR)",
    INST_DOCDIR = "$(PREFIX)", -- the rock's own folder, which gets docs/ too
    INST_LIBDIR = "$(LIBDIR)",
    INST_LUADIR = "$(LUADIR)",
  },
  copy_directories = { "docs" },
}

test = { type = "command", command = "make test" }
