--- gcsim, a garbage-collector laboratory. This is the public module. An older Lua must be able to
--- parse it, in order to be told that it is too old.
require "gcsim.needs_lua"

local core = require "gcsim.core"
local profile = require "gcsim.profile"
local runs = require "gcsim.run"

require "gcsim.viewer.dot" -- adds the one method that is written in Lua

return {
  version = require "gcsim.version",
  new = core.new,
  strategies = core.strategies,
  collectors = core.collectors,
  mmu = core.mmu,
  run = runs.run,
  compare = runs.compare,
  minheap = runs.minheap,
  check = require("gcsim.check").run,
  profile = profile.call,
  profiler = profile.start,
}
