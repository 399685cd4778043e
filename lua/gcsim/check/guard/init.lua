--- Runs a user's code, and stops it if it loops, fills the memory or tries to end the process.
---
--- It counts instructions, so that a verdict is the same on every machine. The clock is there only
--- for a loop whose few instructions are slow ones. Once the code is stopped, each of its
--- instructions raises, so no `pcall` can keep it going.
local globals = require "gcsim.check.guard.globals"

-- All that runs while the user's globals are in place.
local collectgarbage, error, setmetatable, type = collectgarbage, error, setmetatable, type
local rawget, rawset = rawget, rawset
local create, resume, wrap, xpcall = coroutine.create, coroutine.resume, coroutine.wrap, xpcall
local gethook, getinfo, sethook = debug.gethook, debug.getinfo, debug.sethook
local running, pcall, clock, find = coroutine.running, pcall, os.clock, string.find

local guards = {}

local OUTCOMES = {
  loop = "was stopped: it seems to loop for ever",
  memory = "was stopped: it allocates without end",
  exit = "called os.exit",
}

local TICK = 1000 -- instructions between two looks at the limits
local COROUTINE_COST = 50 -- a coroutine may end before its first tick
local SAMPLED_INSTRUCTIONS = 2000
local OWN_FOLDER = getinfo(1, "S").source:match("^(.*/)guard/")

---@class gcsim.Limits
---@field instructions integer The most that may run with no progress.
---@field seconds number The same, in processor time.
---@field kilobytes integer The most that Lua's memory may grow by.
---@field progress fun(): integer A count that cannot rise for ever.

---@class gcsim.Stop
---@field reason "loop"|"memory"|"exit"
---@field source? string Where it looped.
---@field first_line? integer
---@field last_line? integer

---@class gcsim.Guard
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

---@param reason "loop"|"memory"|"exit"
function Guard:halt(reason)
  self.stop = self.stop or { reason = reason }
  self.samples_left = reason == "loop" and SAMPLED_INSTRUCTIONS or 0
end

--- Where a loop happens to be stopped says little, so it runs on a while to show its extent.
---@param place debuginfo
function Guard:sample(place)
  local stop = self.stop --[[@as gcsim.Stop]]
  local source, line = place.short_src, place.currentline
  self.samples_left = self.samples_left - 1
  if not stop.source and not find(place.source, OWN_FOLDER, 1, true) then
    stop.source, stop.first_line, stop.last_line = source, line, line
  elseif source == stop.source then
    stop.first_line = line < stop.first_line and line or stop.first_line
    stop.last_line = line > stop.last_line and line or stop.last_line
  end
end

---@param progress integer
function Guard:renew(progress)
  self.progress, self.instructions = progress, self.limits.instructions
  self.deadline = clock() + self.limits.seconds
end

---@param instructions integer
function Guard:spend(instructions)
  self.instructions = self.instructions - instructions
  if collectgarbage("count") > self.ceiling then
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
  return function(...)
    self.threads[running()] = true
    sethook(self.hook, "", self.stop and 1 or TICK)
    self.instructions = self.instructions - COROUTINE_COST
    return unprotect(pcall(body, ...))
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

--- A finalizer would run with no hook, and perhaps long after its program, so none is registered.
---@param t table
---@param metatable? table
---@return table
local function set_metatable_without_gc(t, metatable)
  local finalizer = type(metatable) == "table" and rawget(metatable, "__gc")
  if not metatable or not finalizer then
    return setmetatable(t, metatable)
  end
  setmetatable(t, rawset(metatable, "__gc", nil))
  rawset(metatable, "__gc", finalizer)
  return t
end

--- The functions by which the code could get away.
---@return gcsim.Change[]
function Guard:replacements()
  local function exit()
    self:halt("exit")
    sethook(self.hook, "", 1)
  end
  -- Lua runs a message handler with no hook when the error comes from a hook.
  local function guarded_xpcall(f, handler, ...)
    return xpcall(f, function(problem)
      return self.stop and problem or handler(problem)
    end, ...)
  end
  local function guarded(start)
    return function(body)
      return start(self:watched(body))
    end
  end
  return {
    { os, "exit", exit },
    { debug, "sethook", function() end },
    { _G, "setmetatable", set_metatable_without_gc },
    { _G, "xpcall", guarded_xpcall },
    { coroutine, "create", guarded(create) },
    { coroutine, "wrap", guarded(wrap) },
  }
end

---@param muted? boolean Whether the code has no input, and what it prints is dropped.
---@return gcsim.Guard
function guards.new(muted)
  local self = setmetatable({ threads = setmetatable({}, { __mode = "k" }) }, Guard)
  function self.hook()
    local _, _, count = gethook()
    if not self.stop then
      self:spend(count)
    end
    local interval = self.stop and 1 or TICK
    if interval ~= count then -- setting a hook visits every frame
      sethook(self.hook, "", interval)
    end
    if self.stop and self.samples_left > 0 then
      self:sample(getinfo(2, "Sl"))
    elseif self.stop then
      error("stopped by gcsim", 0)
    end
  end
  self.globals = globals.new(self:replacements(), muted)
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
  local thread = create(self:watched(f))
  self.globals:use_theirs()
  local ok, outcome = resume(thread, argument)
  self.globals:use_ours()
  if self.stop then
    error(explain(self.stop, subject), 0)
  elseif not ok then
    error(outcome, 0)
  elseif coroutine.status(thread) ~= "dead" then
    error("attempt to yield from outside a coroutine", 0)
  end
  return outcome
end

function Guard:__close()
  local _ <close> = self.globals
  self.hook = nil
  if self.stop and self.stop.reason == "memory" then
    collectgarbage() -- or the next limit would start from here
  end
end

return guards
