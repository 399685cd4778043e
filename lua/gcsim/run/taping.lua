--- Whether an experiment is replayed from a tape, which is recorded when it is first needed.
local tapes = require "gcsim.run.tape"

local tapings = {}

---@class gcsim.Taping
---@field program fun(vm: gcsim.VM)
---@field asked? boolean The caller's setting.
---@field is_allowed boolean By that, or else by the scenario.
---@field recorded? gcsim.Tape
---@field obstacle? string Why the scenario runs as a script even so.
---@field on_record? function Called before the recording.
local Taping = {}
Taping.__index = Taping

---@param program fun(vm: gcsim.VM) Runs the scenario afresh.
---@param asked? boolean
---@param by_scenario boolean
---@return gcsim.Taping
function tapings.new(program, asked, by_scenario)
  local is_allowed = asked or asked == nil and by_scenario
  return setmetatable({ program = program, asked = asked, is_allowed = is_allowed }, Taping)
end

---@return gcsim.Tape? tape Nil if the script is to run.
function Taping:tape()
  if self.is_allowed and not self.recorded and not self.obstacle then
    if self.on_record then
      self.on_record()
    end
    self.recorded, self.obstacle = tapes.record(self.program)
  end
  return self.recorded
end

--- For a tape that failed where the script did not: a recording cannot see an unneeded `pcall`.
function Taping:disown()
  self:close()
  self.obstacle = "it goes on after an error of the VM"
end

function Taping:close()
  if self.recorded then
    self.recorded:close()
    self.recorded = nil
  end
end

return tapings
