--- Measures code under guard: the instructions that it runs, and the most Lua memory that it holds.
---
--- Lua counts the call stack as memory, and garbage too. So a sample starts with a collection,
--- which is a minor one: a major one would cost as much as the caller's whole heap.
local held = require "gcsim.check.held"

local meters = {}

local SAMPLES, TICKS = 16, 2000 -- of memory and of work, in one run
local SHORTEST_TICK, REHEARSAL_TICK = 40, 200

---@class gcsim.Meter
---@field tick integer The instructions that it counts at a time, on average.
---@field dice integer
---@field work integer
---@field bytes integer
---@field elapsed integer Instructions since the call began, the program's included.
---@field interval number Those between two samples.
---@field next_sample number
---@field baseline number
---@field code? function The marker or the collector, once it is loaded.
---@field is_file boolean Whether it came from one.
---@field is_theirs? fun(): any Whether the user's code is running, if other code may be.
local Meter = {}
Meter.__index = Meter

---@return number
local function bytes_in_use()
  return collectgarbage("count") * 1024
end

---@param length? number About how many instructions will run. Without it, only work is measured.
---@param is_file? boolean
---@return gcsim.Meter
function meters.new(length, is_file)
  local tick = length and math.max(math.floor(length / TICKS), SHORTEST_TICK) or REHEARSAL_TICK
  local interval = (length or math.huge) / SAMPLES
  return setmetatable({ tick = tick, dice = 0, interval = interval, is_file = is_file }, Meter)
end

--- Ticks vary, or they could fall in step with a loop, and always find the same code running.
---@return integer
function Meter:next_tick()
  self.dice = self.dice * 6364136223846793005 + 1442695040888963407
  return self.tick // 2 + (self.dice >> 33) % self.tick
end

--- Forgets the calls before, such as the one that loaded the file.
function Meter:start()
  collectgarbage("step") -- twice, as what survived one may die in the next
  collectgarbage("step")
  self.work, self.bytes, self.elapsed = 0, 0, 0
  self.next_sample, self.baseline = self.interval / 2, bytes_in_use()
end

---@param instructions integer
function Meter:count(instructions)
  self.elapsed = self.elapsed + instructions
  if self.is_theirs and not self.is_theirs() then
    return
  end
  self.work = self.work + instructions
  if self.elapsed >= self.next_sample then
    self.next_sample = self.next_sample + self.interval
    collectgarbage("step")
    local allocated = math.floor(bytes_in_use() - self.baseline)
    self.bytes = math.max(self.bytes, allocated, self.code and held(self.code, self.is_file) or 0)
  end
end

--- For a variable that is `<close>`: until then, Lua collects only when a meter asks.
---@return table
function meters.take_collector()
  local was_running, mode = collectgarbage("isrunning"), collectgarbage("generational")
  collectgarbage("stop")
  -- Lua 5.5 would turn to major collections as the old objects grow, and do those bit by bit.
  ---@diagnostic disable-next-line: param-type-mismatch, redundant-parameter
  local major_at = _VERSION ~= "Lua 5.4" and collectgarbage("param", "minormajor", 0)
  return setmetatable({}, {
    __close = function()
      if major_at then
        ---@diagnostic disable-next-line: param-type-mismatch, redundant-parameter
        collectgarbage("param", "minormajor", major_at)
      end
      collectgarbage(mode)
      collectgarbage(was_running and "restart" or "stop")
    end,
  })
end

return meters
