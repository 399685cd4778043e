--- Looks for a program on which a marker or a built-in configuration fails, and shrinks it.
local complete_settings = require("gcsim.run.settings").complete
local configurations = require "gcsim.run.configuration"
local directed = require "gcsim.check.directed"
local failure = require "gcsim.failure"
local random = require "gcsim.check.random"
local scripts = require "gcsim.run.script"
local shrink = require "gcsim.check.shrink"
local tables = require "gcsim.tables"
local trials = require "gcsim.check.trial"
local writer = require "gcsim.check.writer"

local check = {}

---@class gcsim.CheckSettings
---@field depth? integer The length of the deep lists; by default 10,000.
---@field programs? integer How many random programs; by default 200.
---@field seed? integer Which random programs; by default 1.

---@class gcsim.Verdict
---@field ok boolean
---@field programs integer How many ran, the failing one included.
---@field fault? gcsim.FaultKind
---@field error? string The error that the shrunk program ends with.
---@field program? string[] The shrunk program: a line of Lua for each operation.
---@field scenario? string The same as the text of a scenario file.

--- Each setting's default and range.
check.SETTINGS = {
  depth = { 10000, 1, 1000000 },
  programs = { 200, 0, 1000000 },
  seed = { 1, math.mininteger, math.maxinteger },
}

--- Runs the programs in order, until one fails.
---@param loader? gcsim.Loader
---@param chosen table The user's options, which override a program's own.
---@param options table Every option, with its value.
---@param settings table<string, integer>
---@return gcsim.Fault? fault
---@return integer count
local function search(loader, chosen, options, settings)
  local small, large = directed.programs(options, settings.depth)
  local count, rescans = 0, false
  for number = 1, #small + settings.programs + #large do
    local program = small[number]
      or large[number - #small - settings.programs]
      or random.program(settings.seed, number - #small, settings.depth)
    ---@cast program gcsim.DirectedProgram
    if not (program.costly and rescans) then
      program.options = tables.merge(program.options, chosen)
      if program.large then -- a collection at each allocation would take quadratic time
        program.options.policy, program.options.stress = "manual", nil
      end
      count = count + 1
      local fault, rescanned = trials.run(program, loader)
      if fault then
        return fault, count
      end
      rescans = rescans or loader and program.large and rescanned or false
    end
  end
  return nil, count
end

---@param path string
---@return gcsim.Loader
local function file_loader(path)
  local ok, script = pcall(scripts.read, path)
  return function()
    return ok and script:strategy() or error(script)
  end
end

--- Checks a marker that is a function or the path of a file, or else a built-in configuration.
---@param marker gcsim.Marker|string|nil
---@param chosen table
---@param settings? gcsim.CheckSettings
---@return gcsim.Verdict
function check.examine(marker, chosen, settings)
  local complete = complete_settings(settings, check.SETTINGS)
  local stand_in = { strategy = marker and function() end }
  local options = configurations.new(tables.merge(chosen, stand_in)).options
  if type(chosen.policy) == "function" then
    failure.usage("a check needs a policy with a name, which it can write into a scenario")
  end
  local loader = type(marker) == "string" and file_loader(marker)
    or marker and function()
      return marker
    end
  local caller_seed = math.random(0)
  local fault, count = search(loader, chosen, options, complete)
  if fault and fault.kind ~= "load" then
    fault = shrink.smallest(fault, loader, chosen)
  end
  math.randomseed(caller_seed)
  local verdict = { ok = not fault, programs = count }
  if fault then
    verdict.fault, verdict.error = fault.kind, fault.message
  end
  if fault and fault.kind ~= "load" then
    verdict.program, verdict.scenario =
      writer.lines(fault.program.operations), writer.scenario(fault)
  end
  return verdict
end

--- Takes a strategy that is written in Lua out of the options.
---@param options table
---@return gcsim.Marker|string|nil marker
function check.take_marker(options)
  local strategy = options.strategy
  if scripts.is_path(strategy) or type(strategy) == "function" then
    options.strategy = nil
    return strategy
  end
end

--- Runs a strategy against directed and random programs, and shrinks the first that fails.
---@param strategy? gcsim.Marker|string A function, a .lua file that returns one, or a name.
---@param options? table Options of `gcsim.new`.
---@param settings? gcsim.CheckSettings
---@return gcsim.Verdict
function check.run(strategy, options, settings)
  local verdict = failure.blame_caller(function()
    local chosen = tables.merge(failure.optional_table(options, "options"), { strategy = strategy })
    return check.examine(check.take_marker(chosen), chosen, settings)
  end)
  return verdict
end

return check
