--- Runs a user's code under a watchdog, so that no accident in it can hang or end the process.
local interrupt = require "gcsim.run.guard.interrupt"
local library = require "gcsim.run.guard.library"
local watchdogs = require "gcsim.run.guard.watchdog"

-- These get stand-ins.
local create, wrap, insert, remove = coroutine.create, coroutine.wrap, table.insert, table.remove

local guards = {}

local COROUTINE_COST = 50 -- a coroutine may end before its first tick
local YIELDED = "attempt to yield from outside a coroutine"

---@class gcsim.GuardSettings: gcsim.WatchdogSettings
---@field muted? boolean The code has no input, and what it prints is dropped.
---@field patience? number Scales the watchdog's limits, but not those for loading a file.

---@class gcsim.Guard
---@field settings gcsim.GuardSettings
---@field watchdog gcsim.Watchdog
---@field loan gcsim.Loan
---@field raised_at? gcsim.Place Where the code raised its last error.
local Guard = {}
Guard.__index = Guard

function Guard:note_place()
  self.raised_at = watchdogs.place() or self.raised_at
end

--- Each coroutine has a hook of its own, so the function of a new one must ask to be watched.
---@param body any
---@return any
function Guard:watched(body)
  if type(body) ~= "function" then
    self:note_place()
    return body
  end
  return function(...)
    self.watchdog:charge(COROUTINE_COST)
    self.watchdog:watch(true)
    return body(...)
  end
end

--- One instruction can shift a whole table, as in a queue that takes from the front.
---@param t any
---@param position any
function Guard:charge_shift(t, position)
  local shifted = type(t) == "table" and math.type(position) == "integer" and #t - position
  if shifted and shifted >= -1 and position > 0 then
    self.watchdog:charge(shifted + 1)
  else
    self:note_place() -- Lua will blame this file for the wrong argument
  end
end

--- For the functions by which code would leave its guard, or hide its work.
---@return table<table, table<string, function>>
function Guard:stand_ins()
  local for_table, for_coroutine, for_os = {}, {}, {}
  function for_table.insert(t, ...)
    local position, value = ...
    if value ~= nil or type(t) ~= "table" then
      self:charge_shift(t, position)
    end
    return insert(t, ...)
  end
  function for_table.remove(t, position)
    if position or type(t) ~= "table" then
      self:charge_shift(t, position)
    end
    return remove(t, position)
  end
  function for_coroutine.create(body)
    return create(self:watched(body))
  end
  function for_coroutine.wrap(body)
    return wrap(self:watched(body))
  end
  function for_os.exit()
    self.watchdog:halt("exit", "called os.exit")
    error("os.exit was called", 2)
  end
  local for_debug = { sethook = function() end }
  return { [table] = for_table, [coroutine] = for_coroutine, [os] = for_os, [debug] = for_debug }
end

--- It holds Lua's library until it is closed.
---@param settings? gcsim.GuardSettings
---@return gcsim.Guard
function guards.new(settings)
  settings = settings or {}
  local self = setmetatable({ settings = settings, watchdog = watchdogs.new(settings) }, Guard)
  self.loan = library.lend(self:stand_ins())
  if settings.muted then
    self.loan:mute()
  end
  return self
end

--- Calls `f(argument)` in a coroutine, whose hook leaves the caller's alone. It raises what `f`
--- raises, or else why the watchdog has stopped it.
---@param task gcsim.Task
---@param f function
---@param argument any
---@return any
function Guard:call(task, f, argument)
  task.patience, self.raised_at = task.patience or self.settings.patience, nil
  self.watchdog:assign(task)
  if self.settings.meter then
    self.settings.meter:start()
  end
  local thread = create(self:watched(xpcall))
  local _, ok, outcome = coroutine.resume(thread, f, function(problem)
    self:note_place()
    return problem
  end, argument)
  local stopped = self.watchdog.stop and self.watchdog:explain()
  self.watchdog:assign(nil)
  interrupt.raise_if_pending()
  if not stopped and coroutine.status(thread) ~= "dead" then
    local frame = debug.getinfo(thread, 1, "Sl")
    error(("%s:%d: %s"):format(frame.short_src, frame.currentline, YIELDED), 0)
  elseif stopped or not ok then
    error(stopped or outcome, 0)
  end
  return outcome
end

--- Runs a user's file. However hasty the guard is, that gets the usual time.
---@param loader gcsim.Loader
---@return function
function Guard:load(loader)
  local code = self:call({ subject = "the file", patience = 1 }, loader)
  if self.settings.meter then
    self.settings.meter.code = code
  end
  return code
end

function Guard:__close()
  local _ <close> = self.loan
  if self.watchdog.stop and self.watchdog.stop.reason == "memory" then
    collectgarbage() -- or the next limit would start from here
  end
end

return guards
