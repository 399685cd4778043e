--- Records one run of a scenario: it looks at the VM around each call and each pause, and hands
--- what it finds, with the collector's log, to those who tell it.
local calls = require "gcsim.viewer.record.calls"
local changes = require "gcsim.viewer.narrate.changes"
local core = require "gcsim.core"
local errors = require "gcsim.viewer.narrate.errors"
local failures = require "gcsim.viewer.record.failures"
local intercept = require "gcsim.viewer.record.intercept"
local limits = require "gcsim.viewer.record.limits"
local logs = require "gcsim.viewer.record.log"
local narrators = require "gcsim.viewer.narrate.narrator"
local pauses = require "gcsim.viewer.narrate.pauses"
local program = require "gcsim.viewer.narrate.program"
local regions = require "gcsim.viewer.regions"
local snapshots = require "gcsim.viewer.record.snapshot"
local timelines = require "gcsim.viewer.timeline"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"
local watchdogs = require "gcsim.run.guard.watchdog"
local words = require "gcsim.viewer.record.words"

local recorders = {}

local read = core.methods

local FIRST_EVENTS = 200 -- of a failed call that is too long to show whole
local TOO_LONG = ("after %s steps, it seems to loop for ever"):format(units.count(limits.steps))

--- A call of the program's, and where its steps lie in the timeline.
---@class gcsim.Entry
---@field code string
---@field places string[]
---@field key string Equal for the same call in another run.
---@field first integer The number of steps before it.
---@field own? integer The number of steps before the one that shows its own change.

---@class gcsim.Recorder: gcsim.Observer
---@field vm gcsim.VM
---@field options table
---@field traits? gcsim.CollectorEntry Nil for a collector written in Lua.
---@field memory gcsim.MemoryMap
---@field watchdog gcsim.Watchdog
---@field timeline gcsim.Timeline
---@field entries gcsim.Entry[]
---@field open gcsim.Call[] The calls that have not returned, outermost first.
---@field log gcsim.Log
---@field space? gcsim.Space As the latest pause found it.
---@field is_paused? boolean
---@field failure? gcsim.FailedCall It may yet be caught.
---@field refusal? string Why the scenario is too large.
---@field totals { objects: integer, slots: integer, calls: integer, pauses: integer }
local Recorder = {}
Recorder.__index = Recorder

--- A scenario may catch the error, so it is raised again at every call.
---@param name gcsim.Limit
---@param amount number
function Recorder:limit(name, amount)
  self.refusal = self.refusal or limits.exceeded(name, amount)
  if self.refusal then
    error(self.refusal, 0)
  end
end

--- Hands over the events that wait.
---@return gcsim.Narrator
function Recorder:narrator()
  local narrator = narrators.new(self.timeline, self.traits, self.log:take())
  self:limit("steps", #narrator.events // limits.EVENTS_IN_A_STEP)
  self.memory:update(self.vm)
  narrator.space, narrator.memory = self.space, self.memory
  if not self.traits then
    words.name_roots(self.vm, self.timeline)
  end
  return narrator
end

---@return { name: string, kind: string }?
function Recorder:worklist()
  local strategy = traits.strategies[read.strategy(self.vm)]
  return strategy and strategy.worklist
end

--- A call changes only the object that it is given first, and what it allocates. Reading no more
--- than those keeps a long program quick.
---@param call? gcsim.Call Without one, every object is read.
---@return gcsim.Snapshot
function Recorder:snapshot(call)
  local vm, totals, objects = self.vm, self.totals, {}
  self:limit("objects", read.count(vm))
  self:limit("roots", math.max(read.height(vm), #core.roots(vm)))
  for object in read.objects(vm) do
    local id = read.id(vm, object)
    local is_new = not self.timeline.shapes[id]
    if is_new then
      totals.objects = math.max(totals.objects, id)
      totals.slots = totals.slots + read.slots(vm, object)
    end
    if is_new or not call or call.method == "replay" or call.arguments[1] == object then
      table.insert(objects, object)
    end
  end
  self:limit("objects", totals.objects)
  self:limit("slots", totals.slots)
  return snapshots.take(vm, objects, self.timeline.shapes)
end

--- Tells what the program has done since the last look.
---@param call? gcsim.Call
---@param remark? any[]
---@return integer own
function Recorder:look(call, remark)
  local snapshot = self:snapshot(call)
  local own = program.tell(self:narrator(), snapshot, remark, self.options.barrier == "none")
  self:limit("steps", #self.timeline.steps)
  return own
end

function Recorder:give_up_pause()
  local timeline = self.timeline
  pauses.drop_marks(timeline)
  timeline:set("status", "paused", nil)
  changes.apply(timeline, self:snapshot())
  timeline:say(
    self.traits and "The pause has failed, so its marks are dropped." or "The pause has failed."
  )
  timeline:end_step()
end

--- Tells of a failed call whose error the scenario has caught, and tidies up after it.
function Recorder:recover()
  local failure = self.failure
  self.failure = nil
  if failure then
    errors.tell(self.timeline, "The call fails, and the scenario catches the error:", failure)
  end
  if failure and failure.in_pause then
    self:give_up_pause()
  end
end

---@param code string
---@param places string[]
---@param method string
function Recorder:enter(code, places, method)
  local key, first = table.concat(places, " ") .. " " .. method, #self.timeline.steps
  table.insert(self.entries, { code = code, places = places, key = key, first = first })
end

--- Tells of a stack that has changed between two calls, which only the end of a `scope` can do.
--- Intercepting that method would spend more of the C stack, and so let scopes nest less deeply.
function Recorder:notice_scope()
  if
    table.concat(snapshots.stack(self.vm), " ") ~= table.concat(self.timeline.state.stack, " ")
  then
    self:enter("The end of vm:scope(…)", {}, "scope")
    self.entries[#self.entries].own = self:look()
  end
end

function Recorder:before_pause()
  self:recover()
  self:look()
  self.timeline:use_worklist(self:worklist())
  self.is_paused, self.space = true, core.space(self.vm)
  self.totals.pauses = self.totals.pauses + 1
end

function Recorder:paused()
  self.is_paused = false
  local narrator, snapshot = self:narrator(), self:snapshot()
  pauses.tell(narrator)
  pauses.finish(narrator, snapshot, core.space(self.vm))
  self:limit("steps", #self.timeline.steps)
end

--- Tells a pause that has failed.
---@return integer? last_marked
function Recorder:pause_failed()
  self.is_paused = false
  local narrator = self:narrator()
  pauses.tell(narrator)
  self.timeline:end_step()
  return narrator.last_marked
end

--- Turns on or off the watch for a strategy or a collector in Lua that would never return. Its
--- limits also have to cover the telling of the steps.
---@param is_on boolean
function Recorder:watch(is_on)
  local task =
    { subject = self.traits and "the marker" or "the collector", size = 10 * limits.steps }
  function task.progress()
    return #self.timeline.steps
  end
  self.watchdog:assign(is_on and task or nil)
  self.watchdog:watch(is_on)
end

---@param call gcsim.Call
function Recorder:before(call)
  if not calls.is_shown(self.vm, call) then
    return
  elseif self.is_paused then -- it has failed, and finalizers run before its error is raised
    self:pause_failed()
    self:give_up_pause()
  end
  local totals, objects, slots = self.totals, calls.size(call)
  totals.calls = totals.calls + 1
  self:limit("calls", totals.calls)
  self:limit("objects", totals.objects + objects)
  self:limit("slots", totals.slots + slots)
  self:recover()
  if self.open[1] then -- only a finalizer can call from within a call
    self:look()
    self.timeline:say("A finalizer calls $.", calls.code(self.vm, call))
  else
    self:notice_scope()
    self:watch(not self.traits or not self:worklist())
    self:enter(calls.code(self.vm, call), call.places, call.method)
  end
  table.insert(self.open, call)
  call.is_open = true
end

---@param call gcsim.Call
---@param ok boolean
---@param outcome any
function Recorder:after(call, ok, outcome)
  if not call.is_open then
    return
  end
  table.remove(self.open)
  if not self.open[1] then
    self:watch(false)
  end
  if not ok then
    return self:fail(call, outcome)
  elseif not calls.can_change(self.vm) then
    return
  end
  self:recover()
  local own = self:look(call, calls.remark(self.timeline, self.vm, call, outcome))
  self.timeline:add_to_last_step()
  if not self.open[1] then
    self.entries[#self.entries].own = own
  end
end

---@param call gcsim.Call
---@param problem any
function Recorder:fail(call, problem)
  local in_pause, last_marked = self.is_paused, nil
  local is_too_long = #self.timeline.steps + self.log:fetch() > limits.steps
  if is_too_long then
    self.log:keep_first(FIRST_EVENTS)
  end
  if in_pause then
    last_marked = self:pause_failed()
  elseif not self.failure and calls.can_change(self.vm) then
    self:look()
  end
  if is_too_long then
    self.timeline:say("The call goes on for too long to show the rest.")
    self.timeline:end_step()
  end
  if not self.failure then
    self.failure = failures.describe(self.vm, call, problem, last_marked)
    self.failure.in_pause, self.failure.fault = in_pause, self.log.fault
  end
end

--- The scenario has returned.
function Recorder:finish()
  self:recover()
  self:notice_scope()
  self:enter("The scenario has ended.", {}, "end")
  local timeline, garbage = self.timeline, {}
  for object in read.objects(self.vm) do
    garbage[#garbage + 1] = not read.is_reachable(self.vm, object) and read.id(self.vm, object)
      or nil
  end
  timeline:remove_freed()
  timeline:set("status", "ended", true)
  timeline:say("The scenario ends with $ [object|objects] in the heap.", read.count(self.vm))
  if garbage[1] then
    timeline:say("@ [is|are] garbage that has not been freed yet.", garbage)
  end
  for _, id in ipairs(garbage) do
    timeline:set("note", id, "garbage")
  end
  timeline:end_step()
end

--- The scenario has raised an error, and its VM is closed.
---@param message string
function Recorder:abort(message)
  local failure = self.failure
  if not failure or not message:find(failure.message, 1, true) then
    failure = { message = message } -- the scenario has caught that one, and raised another
  end
  failure.message = message
  errors.tell(self.timeline, "The scenario stops with an error:", failure)
end

---@param vm gcsim.VM A new one.
---@return gcsim.Recorder
function recorders.attach(vm)
  local self = setmetatable({
    vm = vm,
    options = core.options(vm),
    traits = traits.collectors[read.collector(vm)],
    timeline = timelines.new(),
    entries = {},
    open = {},
    totals = { objects = 0, slots = 0, calls = 0, pauses = 0 },
  }, Recorder)
  self:enter("The scenario has not begun.", {}, "start")
  self.memory = regions.map(vm, not self.traits)
  self.log = logs.new(vm, not self.traits)
  self.watchdog = watchdogs.new {
    veto = function()
      return self.log:fetch() > limits.steps * limits.EVENTS_IN_A_STEP and TOO_LONG or nil
    end,
  }
  self.timeline:use_worklist(self:worklist())
  self.refusal = limits.exceeded("words", self.memory.size or 0)
  if self.memory.size and not self.refusal then
    words.read(vm, self.timeline)
  end
  self.timeline:say("The heap is empty.")
  self.timeline:end_step()
  core.watch(vm, function()
    self:before_pause()
  end)
  intercept.attach(vm, calls.METHODS, self)
  return self
end

return recorders
