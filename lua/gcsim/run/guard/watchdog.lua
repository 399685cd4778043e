--- Stops a user's code that loops or fills the memory.
---
--- It counts instructions, so that it stops the same code on any machine, however busy. The clock
--- is there only for a loop whose few instructions are very slow ones. Once the code is stopped,
--- each of its instructions raises, so no `pcall` can keep it going.
local core = require "gcsim.core"
local interrupt = require "gcsim.run.guard.interrupt"
local places = require "gcsim.places"

local sethook = debug.sethook -- a guard puts a stand-in there

local watchdogs = {}

local TICK = 1000 -- instructions between two looks at the limits
local SAMPLED_INSTRUCTIONS = 2000
local NEAR, DEEP = 20, 100 -- frames from the top

-- The limits in any heap, and what each unit of the heap's size adds.
local INSTRUCTIONS, INSTRUCTIONS_EACH = 10000000, 200
local KILOBYTES, KILOBYTES_EACH = 64 * 1024, 1
local SLOWEST_RATE = 2000000 -- instructions a second

watchdogs.INSTRUCTIONS = INSTRUCTIONS

---@alias gcsim.StopReason "loop"|"memory"|"exit"|"veto"|"interrupt"

---@class gcsim.Task
---@field subject string What messages call the code.
---@field size? integer Of its heap, with which the limits grow.
---@field patience? number Scales the limits; by default 1.
---@field progress? fun(): integer A count that cannot rise for ever.

---@class gcsim.Stop
---@field reason gcsim.StopReason
---@field words string What a message says of the code.
---@field samples_left integer
---@field first? gcsim.Place Where it looped.
---@field last_line? integer

---@class gcsim.WatchdogSettings
---@field count? fun(instructions: integer) Hears of all work.
---@field veto? fun(): string? Asked only within the user's code. It may say why to stop.
---@field meter? gcsim.Meter

---@class gcsim.Watchdog
---@field settings gcsim.WatchdogSettings
---@field hook function
---@field task? gcsim.Task Without one, it sleeps.
---@field instructions integer Those left until progress is due.
---@field deadline number The processor time at which it is due.
---@field progress integer
---@field ceiling number The most kilobytes that Lua may hold.
---@field uncounted_bytes integer Of long strings in Lua 5.5, at the end of its last cycle.
---@field usual_multiplier? integer Lua's step multiplier, while there is a task.
---@field recursion? gcsim.Place Where the code first went deep in this task.
---@field is_listening? boolean Whether it will hear of the end of Lua's next cycle.
---@field stop? gcsim.Stop
local Watchdog = {}
Watchdog.__index = Watchdog

--- The line that is running, or that has called the guard.
---@return gcsim.Place?
function watchdogs.place()
  return places.find("run/guard/", 1)[1]
end

--- The recursive call, if the stack is deep. The top frames are anywhere in the loop's body, so it
--- is the first line among those well below them.
---@return gcsim.Place?
local function find_recursion()
  local first
  for _, place in ipairs(debug.getinfo(DEEP, "") and places.find("run/guard/", NEAR, NEAR) or {}) do
    first = first and first.line <= place.line and first or place
  end
  return first
end

---@param reason gcsim.StopReason
---@param words string
function Watchdog:halt(reason, words)
  local may_run_on = reason == "loop" or reason == "veto"
  self.stop = self.stop
    or {
      reason = reason,
      words = words,
      samples_left = may_run_on and SAMPLED_INSTRUCTIONS or 0,
      first = reason == "exit" and watchdogs.place() or nil,
    }
end

--- Where a loop happens to be stopped says little, so it runs on a while to show its extent.
---@param stop gcsim.Stop
local function sample(stop)
  local place, first = watchdogs.place(), stop.first
  stop.samples_left = stop.samples_left - 1
  if place and (not first or place.file == first.file) then
    stop.first = first and first.line <= place.line and first or place
    stop.last_line = math.max(place.line, stop.last_line or 0)
  end
end

--- Why it has stopped the code.
---@return string
function Watchdog:explain()
  local stop = self.stop --[[@as gcsim.Stop]]
  local is_range = stop.last_line and stop.last_line > stop.first.line
  local lines = is_range and (", in lines %d to %d"):format(stop.first.line, stop.last_line) or ""
  return ("%s%s %s%s"):format(places.prefix(stop.first), self.task.subject, stop.words, lines)
end

---@param progress integer
function Watchdog:renew(progress)
  local patience, by_size = self.task.patience or 1, INSTRUCTIONS_EACH * (self.task.size or 0)
  self.progress, self.instructions = progress, math.floor(INSTRUCTIONS * patience) + by_size
  self.deadline = os.clock() + self.instructions / SLOWEST_RATE
end

---@param instructions integer
function Watchdog:charge(instructions)
  if self.task then
    self.instructions = self.instructions - instructions
    if self.settings.meter then
      self.settings.meter:count(instructions)
    end
    if self.settings.count then
      self.settings.count(instructions)
    end
  end
end

---@return number
function Watchdog:kilobytes_held()
  return collectgarbage("count") + self.uncounted_bytes / 1024
end

---@param is_theirs boolean Whether the running function is the user's.
function Watchdog:check_limits(is_theirs)
  local objection = is_theirs and self.settings.veto and self.settings.veto()
  if objection then
    return self:halt("veto", "was stopped: " .. objection)
  elseif interrupt.is_pending() then
    return self:halt("interrupt", "was interrupted")
  elseif self:kilobytes_held() > self.ceiling then
    collectgarbage()
    if self:kilobytes_held() > self.ceiling then
      return self:halt("memory", "was stopped: it allocates without end")
    end
  end
  if self.instructions <= 0 or os.clock() > self.deadline then
    local progress = self.task.progress and self.task.progress() or 0
    if progress == self.progress then
      return self:halt("loop", "was stopped: it seems to loop for ever")
    end
    self:renew(progress)
  end
end

---@return integer
function Watchdog:next_tick()
  return self.settings.meter and self.settings.meter:next_tick() or TICK
end

--- What the hook does. It never raises in gcsim's own code, which may have to tidy up.
function Watchdog:look()
  local _, _, count = debug.gethook()
  local is_theirs = not places.is_library(debug.getinfo(3, "S").source)
  if not self.stop then
    self:charge(count)
    self:check_limits(is_theirs)
    self.recursion = self.recursion or find_recursion()
  end
  local stop = self.stop
  local raises = stop and stop.samples_left == 0 and is_theirs
  if stop and stop.samples_left > 0 then
    sample(stop)
  end
  local interval = (raises or stop and stop.samples_left > 0) and 1 or self:next_tick()
  -- Lua counts the hook's own instructions too, unless it is set again. But that visits every
  -- frame, so it is done only for a meter.
  if interval ~= count or self.settings.meter then
    sethook(self.hook, "", interval)
  end
  if raises then
    error(self:explain(), 0)
  end
end

--- A loop that doubles a string would fill the machine within one tick. So each cycle of Lua's own
--- collector brings the next tick forward.
function Watchdog:look_after_each_cycle()
  self.is_listening, self.uncounted_bytes = true, core.uncounted_bytes()
  setmetatable({}, {
    __gc = function()
      self.is_listening = false
      if debug.gethook() == self.hook then
        sethook(self.hook, "", 1)
      end
      if self.task then
        self:look_after_each_cycle()
      end
    end,
  })
end

--- Lua 5.5 does so little in a step that a string could double many times within one cycle. With a
--- step multiplier of 0, each step is a whole cycle.
---@param is_on boolean
function Watchdog:hasten_cycles(is_on)
  if _VERSION ~= "Lua 5.4" and is_on ~= (self.usual_multiplier ~= nil) then
    ---@diagnostic disable-next-line: param-type-mismatch, redundant-parameter
    local earlier = collectgarbage("param", "stepmul", self.usual_multiplier or 0)
    self.usual_multiplier = (is_on and earlier or nil) --[[@as integer?]]
  end
end

--- Starts the limits afresh, or with no task, puts it to sleep.
---@param task? gcsim.Task
function Watchdog:assign(task)
  self.task = task
  self:hasten_cycles(task ~= nil)
  if task then
    if not self.is_listening then
      self:look_after_each_cycle()
    end
    local kilobytes = KILOBYTES * math.min(task.patience or 1, 1)
    self.ceiling = self:kilobytes_held() + kilobytes + KILOBYTES_EACH * (task.size or 0)
    self.stop, self.recursion = nil, nil
    self:renew(0)
  end
end

--- Starts or stops watching the running coroutine.
---@param is_on boolean
function Watchdog:watch(is_on)
  if is_on then
    sethook(self.hook, "", self:next_tick())
  elseif debug.gethook() == self.hook then
    sethook()
  end
end

---@param settings gcsim.WatchdogSettings
---@return gcsim.Watchdog
function watchdogs.new(settings)
  local self = setmetatable({ settings = settings }, Watchdog)
  function self.hook()
    if self.task then
      self:look()
    end
  end
  return self
end

return watchdogs
