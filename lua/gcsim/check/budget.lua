--- The work that one check may take. It is counted in Lua's instructions, so that a verdict is the
--- same on any machine, however busy.
local core = require "gcsim.core"

local budgets = {}

local RATE = 40000000 -- the instructions that count as a second

-- Code that waits runs no instructions, so a check also ends when it has lasted this many times its
-- seconds.
local WAITING = 30

---@class gcsim.Budget
---@field total number
---@field left number
---@field deadline_ns number
local Budget = {}
Budget.__index = Budget

---@param seconds number
---@return gcsim.Budget
function budgets.new(seconds)
  local deadline_ns = core.now_ns() + 1e9 * WAITING * math.max(seconds, 1)
  local self = { total = RATE * seconds, left = RATE * seconds, deadline_ns = deadline_ns }
  return setmetatable(self, Budget)
end

---@param instructions integer
function Budget:spend(instructions)
  self.left = self.left - instructions
end

---@return boolean
function Budget:is_spent()
  return self.left < 0 or core.now_ns() > self.deadline_ns
end

return budgets
