--- Seeded random programs. They have their own generator, as the code under test may use Lua's.
local models = require "gcsim.check.model"

local random = {}

random.FEWEST_WORDS = 64

local LONGEST = 60
local ROOT_NAMES = { "x", "y", "z" }

---@class gcsim.Dice
---@field state integer
---@field model gcsim.Model The heap so far.
---@field names integer Operations so far.
---@field depth integer
---@field for_collector boolean A collector in Lua has no weak slots, and deals in words.
local Dice = {}
Dice.__index = Dice

--- From 1 to `n`, by Knuth's linear congruential generator.
---@param n integer
---@return integer
function Dice:roll(n)
  self.state = self.state * 6364136223846793005 + 1442695040888963407
  return (self.state >> 33) % n + 1
end

---@generic T
---@param choices T[]
---@return T
function Dice:pick(choices)
  return choices[self:roll(#choices)]
end

--- An object that the program may still use, if it comes upon one.
---@return table|false
function Dice:object()
  for _ = 1, self.names do
    local name = self:roll(self.names)
    if self.model:usable(name) then
      return { name }
    end
  end
  return false
end

---@return table|integer|false
function Dice:value()
  local roll = self:roll(6)
  return roll == 1 and self:roll(99) or roll > 2 and self:object()
end

---@return gcsim.Operation
function Dice:graph()
  local verb = self:pick { "list", "comb", "backward_list", "wide_record", "tangle" }
  local slot = (verb == "list" or verb == "comb") and self:pick { "left", "right" } or nil
  return { verb, self:roll(math.min(8, self.depth)), slot }
end

---@return gcsim.Operation
function Dice:allocation()
  local roll = self:roll(20)
  if roll <= 8 then
    return { "push_pair", self:value(), self:value() }
  elseif roll <= 13 then
    return { "push_record", self:roll(7) - 1 }
  elseif roll <= 15 then
    return { "push_int", self:roll(99) }
  elseif roll <= 17 then
    return { "push", self:value() }
  elseif roll == 20 then
    return self:graph()
  elseif self.for_collector then
    return roll == 18 and { "push_record", self:roll(3) - 1, self:roll(100) }
      or { "litter", self:roll(20), self:roll(4) - 1 }
  end
  return roll == 18 and { "push_weak", self:value() }
    or { "push_ephemeron", self:object() or 1, self:value() }
end

---@return gcsim.Operation
function Dice:operation()
  local roll, object = self:roll(20), self:object()
  if roll <= 6 or not object then
    local operation = self:allocation()
    operation.name = operation[1] ~= "litter" and self.names + 1 or nil
    return operation
  elseif roll <= 12 then
    local slots = #self.model:usable(object[1])
    return { "set", object, self:roll(math.max(slots, 1)), self:value() }
  elseif roll <= 16 then
    return { "pop" }
  elseif roll == 17 then
    return { "set_root", self:pick(ROOT_NAMES), self:value() }
  elseif self.for_collector then
    return self:pick { { "collect" }, { "collect", "minor" }, { "pop" } }
  end
  return self:pick { { "collect" }, { "collect", "minor" }, { "step" }, { "step" }, { "step" } }
end

--- Sizes so small that a short program meets every trigger and overflow.
---@return table
function Dice:options()
  if self.for_collector then
    local words = random.FEWEST_WORDS - 1 + self:roll(self:pick { 16, 200 })
    return { heap_size = 8 * words, stress = self:roll(10) == 1 }
  end
  return {
    threshold = self:pick { 4, 16, 1000 },
    step = self:pick { 1, 2, 3, 8 },
    nursery = self:pick { 3, 8, 100 },
    worklist = self:pick { 1, 2, 8 },
    stress = self:roll(10) == 1,
    verify = self:roll(2) == 1,
    tenure = self:roll(3),
  }
end

---@param seed integer
---@param number integer Which of that seed's programs.
---@param depth integer The longest list that it may ask for.
---@param for_collector boolean
---@return gcsim.Program
function random.program(seed, number, depth, for_collector)
  local state = (seed * 0x9E3779B97F4A7C15 + number) * 0xBF58476D1CE4E5B9
  local dice = { state = state ~ state >> 31, model = models.new(), names = 0, depth = depth }
  dice.for_collector = for_collector
  setmetatable(dice, Dice)
  local operations, length = {}, math.min(10 + number, LONGEST)
  while #operations < length do
    operations[#operations + 1] = dice.model:admit(dice:operation())
    dice.names = #operations
  end
  operations[length + 1] = not for_collector and { "finish_cycle" } or nil
  operations[#operations + 1] = { "collect" }
  local title = ("random program %d of seed %d"):format(number, seed)
  return { title = title, options = dice:options(), operations = operations }
end

return random
