--- The events of a watched VM that wait to be told.
local core = require "gcsim.core"
local tables = require "gcsim.tables"
local words = require "gcsim.viewer.narrate.words"

local logs = {}

---@class gcsim.Log
---@field vm gcsim.VM
---@field of_words boolean Whether the collector is written in Lua.
---@field events gcsim.Event[]
---@field running? string The function of such a collector that was called last.
---@field fault? gcsim.MemEvent
local Log = {}
Log.__index = Log

local CALLS = { "alloc", "collect", "minor", "barrier" }

---@param vm gcsim.VM
---@param of_words boolean
---@return gcsim.Log
function logs.new(vm, of_words)
  return setmetatable({ vm = vm, of_words = of_words, events = {} }, Log)
end

---@param event gcsim.MemEvent
function Log:add_word_event(event)
  if event.type == "fault" then
    self.fault = event
    return
  end
  self.running = tables.contains(CALLS, event.type) and event.type or self.running
  table.insert(
    self.events,
    tables.merge(event, { type = words.PREFIX .. event.type, from = self.running })
  )
end

--- Fetches the newest from the core. The log of `mem` has the moves and frees in their place.
---@return integer waiting
function Log:fetch()
  for _, event in ipairs((core.events(self.vm))) do
    self.events[#self.events + 1] = (not self.of_words or event.type == "pause") and event or nil
  end
  for _, event in ipairs(self.of_words and core.mem_events(self.vm) or {}) do
    self:add_word_event(event)
  end
  return #self.events
end

--- Drops all but the first so many.
---@param count integer
function Log:keep_first(count)
  self.events = table.move(self.events, 1, count, 1, {})
end

---@return gcsim.Event[]
function Log:take()
  self:fetch()
  local events = self.events
  self.events = {}
  return events
end

return logs
