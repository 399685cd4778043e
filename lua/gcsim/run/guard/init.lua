--- Runs a user's code, and stops it if it loops, fills the memory or tries to end the process.
---
--- It counts instructions, so that a verdict is the same on every machine. The clock is there only
--- for a loop whose few instructions are slow ones. Once the code is stopped, each of its
--- instructions raises, so no `pcall` can keep it going.
local globals = require "gcsim.run.guard.globals"
local interrupt = require "gcsim.run.guard.interrupt"
local places = require "gcsim.run.guard.places"
local stand_ins = require "gcsim.run.guard.stand_ins"

-- All that runs while the user's globals are in place.
local collectgarbage, error, setmetatable, type = collectgarbage, error, setmetatable, type
local create, resume, running = coroutine.create, coroutine.resume, coroutine.running
local gethook, sethook, xpcall, clock = debug.gethook, debug.sethook, xpcall, os.clock

local guards = {}

local OUTCOMES = {
  loop = "was stopped: it seems to loop for ever",
  memory = "was stopped: it allocates without end",
  exit = "called os.exit",
  timeout = "was stopped: its time is up",
}

local TICK = 1000 -- instructions between two looks at the limits
local COROUTINE_COST = 50 -- a coroutine may end before its first tick
local SAMPLED_INSTRUCTIONS = 2000

-- The limits in any heap, and what each unit of the heap's size adds.
local INSTRUCTIONS, INSTRUCTIONS_EACH = 10000000, 200
local SECONDS, SECONDS_EACH = 1, 0.00002
local KILOBYTES, KILOBYTES_EACH = 64 * 1024, 1

---@class gcsim.Limits
---@field instructions integer The most that may run with no progress.
---@field seconds number The same, in processor time.
---@field kilobytes integer The most that Lua's memory may grow by.
---@field progress fun(): integer A count that cannot rise for ever.

---@alias gcsim.StopReason "loop"|"memory"|"exit"|"timeout"|"interrupt"

---@class gcsim.Stop
---@field reason gcsim.StopReason
---@field source? string Where it looped.
---@field first_line? integer
---@field last_line? integer

---@class gcsim.GuardSettings
---@field muted? boolean The code has no input, and what it prints is dropped.
---@field patience? number Scales the limits; by default 1.
---@field is_late? fun(): boolean Once it is true, the code is stopped whatever its progress.
---@field meter? gcsim.Meter

---@class gcsim.Guard
---@field settings gcsim.GuardSettings
---@field tick integer
---@field spent integer The instructions of all its calls, to within a tick for each.
---@field raised_at? gcsim.Place Where the code raised its last error.
---@field recursion? gcsim.Place Where it first went deep in this call.
---@field globals gcsim.Globals
---@field threads table<thread, true> Those that run the user's code.
---@field hook function
---@field limits gcsim.Limits
---@field instructions integer Those left until progress is due.
---@field deadline number The time at which it is due.
---@field progress integer
---@field ceiling number The most kilobytes that Lua may hold.
---@field stop? gcsim.Stop
---@field samples_left integer
local Guard = {}
Guard.__index = Guard

--- The limits for a heap of this size.
---@param size integer
---@param progress? fun(): integer
---@param patience? number By default the guard's own.
---@return gcsim.Limits
function Guard:limits_for(size, progress, patience)
  patience = patience or self.settings.patience or 1
  return {
    instructions = math.floor(INSTRUCTIONS * patience) + INSTRUCTIONS_EACH * size,
    seconds = SECONDS * patience + SECONDS_EACH * size,
    kilobytes = math.floor(KILOBYTES * math.min(patience, 1)) + KILOBYTES_EACH * size,
    progress = progress or function()
      return 0
    end,
  }
end

--- Setting `stop` comes last: from then on the hook may raise at any instruction, here too.
---@param reason gcsim.StopReason
function Guard:halt(reason)
  local stop, place = { reason = reason }, reason == "exit" and places.innermost()
  if place then
    stop.source, stop.first_line, stop.last_line = place.source, place.line, place.line
  end
  self.samples_left = reason == "loop" and SAMPLED_INSTRUCTIONS or 0
  self.stop = self.stop or stop
end

--- Where a loop happens to be stopped says little, so it runs on a while to show its extent.
---@param place? gcsim.Place
function Guard:sample(place)
  local stop = self.stop --[[@as gcsim.Stop]]
  self.samples_left = self.samples_left - 1
  if not place then
    return
  end
  local source, line = place.source, place.line
  if not stop.source then
    stop.source, stop.first_line, stop.last_line = source, line, line
  elseif source == stop.source then
    stop.first_line = line < stop.first_line and line or stop.first_line
    stop.last_line = line > stop.last_line and line or stop.last_line
  end
end

--- From now on, each instruction raises.
---@param interval integer The hook's present one.
function Guard:raise(interval)
  if interval ~= 1 then
    sethook(self.hook, "", 1)
  end
  error("stopped by gcsim", 0)
end

---@param progress integer
function Guard:renew(progress)
  self.progress, self.instructions = progress, self.limits.instructions
  self.deadline = clock() + self.limits.seconds
end

---@param instructions integer
function Guard:charge(instructions)
  self.instructions, self.spent = self.instructions - instructions, self.spent + instructions
  if self.settings.meter then
    self.settings.meter:count(instructions)
  end
end

--- Charges the instructions, and halts the code if it has passed a limit.
---@param instructions integer
function Guard:spend(instructions)
  self:charge(instructions)
  if interrupt.is_pending() then
    return self:halt("interrupt")
  elseif self.settings.is_late and self.settings.is_late() then
    return self:halt("timeout")
  elseif collectgarbage("count") > self.ceiling then
    collectgarbage()
    if collectgarbage("count") > self.ceiling then
      return self:halt("memory")
    end
  end
  if self.instructions <= 0 or clock() > self.deadline then
    local progress = self.limits.progress()
    if progress == self.progress then
      return self:halt("loop")
    end
    self:renew(progress)
  end
end

---@param ok boolean
---@param ... any
---@return any ...
local function unprotect(ok, ...)
  if not ok then
    error(..., 0)
  end
  return ...
end

--- Makes a coroutine's function put its own thread under guard. An error from a hook leaves hooks
--- off as far as the next `pcall`, so without one, the thread's `__close` methods would run free.
---@param body any
---@return any
function Guard:watched(body)
  if type(body) ~= "function" then
    return body
  end
  local function note_place(problem)
    self.raised_at = places.innermost() or self.raised_at
    return problem
  end
  return function(...)
    self.threads[running()] = true
    if not self.stop then
      self:spend(COROUTINE_COST)
    end
    sethook(self.hook, "", self.stop and 1 or self.tick)
    return unprotect(xpcall(body, note_place, ...))
  end
end

--- A loop that doubles a string would fill the machine within one tick. So each cycle of Lua's own
--- collector brings the next tick forward.
function Guard:look_after_each_cycle()
  setmetatable({}, {
    __gc = function()
      if self.threads[running()] then
        sethook(self.hook, "", 1)
      end
      if self.hook then
        self:look_after_each_cycle()
      end
    end,
  })
end

---@param settings? gcsim.GuardSettings
---@return gcsim.Guard
function guards.new(settings)
  local self =
    { settings = settings or {}, spent = 0, threads = setmetatable({}, { __mode = "k" }) }
  setmetatable(self, Guard)
  local meter = self.settings.meter
  self.tick = meter and meter.tick or TICK
  function self.hook()
    local _, _, count = gethook()
    if not self.stop then
      self:spend(count)
      self.recursion = self.recursion or places.recursion()
    end
    local interval = self.stop and 1 or meter and meter:next_tick() or TICK
    if self.stop and self.samples_left > 0 then
      self:sample(places.at(2))
    elseif self.stop then
      return self:raise(count)
    end
    -- Lua counts the hook's own instructions too, unless it is set again. But that visits every
    -- frame, so it is done only for a meter.
    if interval ~= count or meter then
      sethook(self.hook, "", interval)
    end
  end
  self.globals = globals.new(stand_ins.under(self), self.settings.muted)
  self:look_after_each_cycle()
  return self
end

---@param stop gcsim.Stop
---@param subject string
---@return string
local function explain(stop, subject)
  local place = stop.source and ("%s:%d: "):format(stop.source, stop.first_line) or ""
  local lines = stop.first_line ~= stop.last_line
    and (", in lines %d to %d"):format(stop.first_line, stop.last_line)
  return ("%s%s %s%s"):format(place, subject, OUTCOMES[stop.reason], lines or "")
end

--- Calls `f(argument)`. It raises what `f` raises, or else why it has set `stop`.
---@param subject string What that reason calls `f`.
---@param limits gcsim.Limits
---@param f function
---@param argument any
---@return any
function Guard:call(subject, limits, f, argument)
  self.limits, self.ceiling = limits, collectgarbage("count") + limits.kilobytes
  self:renew(0)
  self.raised_at, self.recursion = nil, nil
  local thread, ok, outcome = create(self:watched(f)), false, nil
  interrupt.defer(function()
    if self.settings.meter then
      self.settings.meter:start()
    end
    self.globals:use_theirs()
    ok, outcome = resume(thread, argument)
    self.globals:use_ours()
  end)
  interrupt.raise_if_pending()
  if self.stop then
    error(explain(self.stop, subject), 0)
  elseif not ok then
    error(outcome, 0)
  elseif coroutine.status(thread) ~= "dead" then
    self.raised_at = places.at(1, thread)
    error("attempt to yield from outside a coroutine", 0)
  end
  return outcome
end

--- Runs a user's file. However hasty the guard is, that gets the usual time.
---@param loader gcsim.Loader
---@return function
function Guard:load(loader)
  return self:call("the file", self:limits_for(0, nil, 1), loader)
end

function Guard:__close()
  local _ <close> = self.globals
  self.hook = nil
  if self.stop and self.stop.reason == "memory" then
    collectgarbage() -- or the next limit would start from here
  end
end

return guards
