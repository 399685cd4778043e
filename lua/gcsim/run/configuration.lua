--- One choice of options, checked before anything runs. Beyond what `gcsim.new` takes, its strategy
--- may be the path of a Lua file.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local marker = require "gcsim.check.guard.marker"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"

local configurations = {}

--- The order of options in grids, tables and files: the broadest choice first.
configurations.ORDER = { "collector", "strategy", "barrier", "policy", "threshold" }

local collectors = {}
for _, collector in ipairs(core.catalog().collectors) do
  collectors[collector.name] = collector
end

---@class gcsim.Configuration
---@field chosen table The caller's options.
---@field script? gcsim.Script The strategy's file.
---@field options table Every option with its value, and a strategy's file by its path.
local Configuration = {}
Configuration.__index = Configuration

--- Whether a collector and a strategy exist but cannot go together. An unknown name is no conflict:
--- it is a mistake, which `core.new` explains.
---@param options table
---@return boolean
local function conflicts(options)
  local collector, strategy = collectors[options.collector], options.strategy
  if not collector then
    return false
  elseif type(strategy) == "function" or scripts.is_path(strategy) then
    return not collector.scripted
  end
  return tables.contains(core.strategies(), strategy)
    and not tables.contains(collector.strategies, strategy)
end

--- The caller's options over the scenario's. The scenario's strategy gives way to a collector that
--- the caller chose, so that one scenario runs under them all.
---@param defaults table
---@param chosen table
---@return table
local function override(defaults, chosen)
  local options = tables.merge(defaults, chosen)
  if chosen.collector and not chosen.strategy and conflicts(options) then
    options.strategy = nil
  end
  return options
end

--- Says why the options' collector and strategy cannot go together, if they cannot.
---@param defaults table The scenario's options.
---@param chosen table The caller's options.
---@return string?
function configurations.conflict(defaults, chosen)
  local options = override(defaults, chosen)
  if conflicts(options) then
    local strategy = type(options.strategy) == "function" and "a Lua function" or options.strategy
    local usable = table.concat(collectors[options.collector].strategies, ", ")
    return ("%s cannot use %s, only %s"):format(options.collector, strategy, usable)
  end
end

--- What to give `core.new`, with the strategy's file run afresh.
---@param defaults table The scenario's options.
---@param guard? gcsim.Guard For a strategy that is written in Lua.
---@return table
function Configuration:arguments(defaults, guard)
  local options = override(defaults, self.chosen)
  local strategy = options.strategy
  local function loader()
    return self.script and self.script:strategy() or strategy
  end
  if self.script or type(strategy) == "function" then
    options.strategy = guard and marker.guarded(guard, loader) or loader()
  end
  return options
end

---@param options table
---@return table? complete
---@return string? problem
local function complete(options)
  local vm <close>, problem = failure.attempt(core.new, options)
  return vm and core.options(vm), problem
end

---@param chosen table The caller's options.
---@param defaults? table The scenario's options.
---@param scenario_name? string Who is to blame for those.
---@return gcsim.Configuration
function configurations.new(chosen, defaults, scenario_name)
  defaults = defaults or {}
  local self = setmetatable({ chosen = chosen }, Configuration)
  if scripts.is_path(chosen.strategy) then
    self.script = scripts.read(chosen.strategy)
  end
  local options, problem = complete(self:arguments(defaults))
  if not options and problem == select(2, complete(defaults)) then
    failure.input("%s: %s", scenario_name, problem)
  elseif not options then
    failure.usage("%s", problem)
  end
  self.options = tables.merge(options, { strategy = self.script and self.script.name })
  return self
end

return configurations
