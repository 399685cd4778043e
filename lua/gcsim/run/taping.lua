--- Whether an experiment is replayed from a tape, which is recorded when it is first needed.
local configurations = require "gcsim.run.configuration"
local tapes = require "gcsim.run.tape"

local tapings = {}

---@class gcsim.Taping
---@field program fun(vm: gcsim.VM)
---@field asked? boolean The caller's setting.
---@field is_allowed boolean By that, or else by the scenario.
---@field recorded? gcsim.Tape
---@field bytes? integer Those that the recorded program allocated.
---@field obstacle? string Why the scenario runs as a script even so.
---@field most { objects: number, bytes: number } What the largest of the heaps can hold.
---@field on_record? function Called before the recording.
local Taping = {}
Taping.__index = Taping

---@param program fun(vm: gcsim.VM) Runs the scenario afresh.
---@param asked? boolean
---@param by_scenario boolean
---@return gcsim.Taping
function tapings.new(program, asked, by_scenario)
  local is_allowed = asked or asked == nil and by_scenario
  local most = { objects = 0, bytes = 0 }
  local taping = { program = program, asked = asked, is_allowed = is_allowed, most = most }
  return setmetatable(taping, Taping)
end

--- A replay calls the functions among the options, but not the script, so they must share nothing:
--- no variable and no label. A shared `math.random` shows in the run itself.
---@param self gcsim.Taping
---@param configuration gcsim.Configuration
---@param defaults table The scenario's options.
---@return string?
local function shared_state(self, configuration, defaults)
  local chosen = configuration.chosen
  for _, name in ipairs { "policy", "strategy", "collector" } do
    if chosen[name] == nil and type(defaults[name]) == "function" then
      return ("its own %s is a function, which may share its variables"):format(name)
    end
  end
  local may_depend = configurations.is_lua(chosen.strategy)
    or type(chosen.policy) == "function"
    or type(chosen.collector) == "function"
  if may_depend and not self.asked then
    return "a marker, collector or policy in Lua may depend on it; if none does, ask for the tape"
  end
end

--- Call it for each configuration that is to run, before any does.
---@param configuration gcsim.Configuration
---@param defaults table The scenario's options.
function Taping:expect(configuration, defaults)
  if self.is_allowed and not self.recorded then
    self.obstacle = self.obstacle or shared_state(self, configuration, defaults)
  end
  local options = configuration.options
  local limits = { objects = math.huge, bytes = options.heap_size or math.huge }
  limits[options.unit] = math.min(limits[options.unit], options.max_heap)
  for unit, limit in pairs(limits) do
    self.most[unit] = configuration.multiple and math.huge or math.max(self.most[unit], limit)
  end
end

--- A recording gets no more room than the roomiest run, so that it fails as soon as that would.
---@return { max_heap: integer, unit: string }?
function Taping:room()
  for _, unit in ipairs { "objects", "bytes" } do
    local most = self.most[unit]
    if most > 0 and most < tapes.MAX_OBJECTS then
      return { max_heap = most, unit = unit }
    end
  end
end

---@return gcsim.Tape? tape Nil if the script is to run.
function Taping:tape()
  if self.is_allowed and not self.recorded and not self.obstacle then
    if self.on_record then
      self.on_record()
    end
    self.recorded, self.obstacle, self.bytes = tapes.record(self.program, nil, self:room())
  end
  return self.recorded
end

--- For a tape that turns out to differ from its script.
---@param obstacle string
function Taping:disown(obstacle)
  self:close()
  self.obstacle = obstacle
end

function Taping:close()
  if self.recorded then
    self.recorded:close()
    self.recorded = nil
  end
end

return tapings
