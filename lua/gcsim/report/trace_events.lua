--- Results as Trace Event JSON, which Perfetto opens. It is made after the runs, from what the VM
--- records in any case, so it costs them no time.
local heading = require "gcsim.run.heading"
local json = require "gcsim.format.json"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"

local trace_events = {}

local PAUSES, SUMS = 1, 2 -- the tracks of a process
local FIELD_ORDER = { "name", "ph", "pid", "tid", "ts", "dur" }
local RECORD_FIELDS = { "index", "kind", "cause", "before", "live", "freed", "marked", "moved" }

--- The format's unit. A reader that multiplies by 1000 and truncates would get 1000 ns from 1.001,
--- and a phase would then jut out of its pause. A tenth of a nanosecond more prevents that.
---@param ns integer
---@return number
local function microseconds(ns)
  return (ns / 1000 * 1000 < ns and ns + 0.1 or ns) / 1000
end

--- The events of one result, as one process.
---@class gcsim.Process
---@field lines string[]
---@field pid integer
---@field start_ns integer
---@field unit "objects"|"bytes"
local Process = {}
Process.__index = Process

---@param event table
function Process:add(event)
  event.pid = self.pid
  table.insert(self.lines, json.encode(event, FIELD_ORDER))
end

---@param track integer
---@param name string
---@param start_ns integer
---@param length_ns integer
---@param args? table
function Process:slice(track, name, start_ns, length_ns, args)
  local ts, dur = microseconds(start_ns - self.start_ns), microseconds(length_ns)
  self:add { name = name, ph = "X", tid = track, ts = ts, dur = dur, args = args }
end

---@param at_ns integer
---@param size integer
function Process:heap(at_ns, size)
  local ts = microseconds(at_ns - self.start_ns)
  self:add { name = "heap", ph = "C", tid = PAUSES, ts = ts, args = { [self.unit] = size } }
end

---@param pause gcsim.Record|gcsim.Bucket
---@param args? table
function Process:pause(pause, args)
  self:slice(PAUSES, "pause", pause.start_ns, pause.mark_ns + pause.sweep_ns, args)
  if pause.mark_ns > 0 then
    self:slice(PAUSES, "mark", pause.start_ns, pause.mark_ns)
  end
  if pause.sweep_ns > 0 then
    self:slice(PAUSES, "sweep", pause.start_ns + pause.mark_ns, pause.sweep_ns)
  end
end

---@param record gcsim.Record
---@param bucket gcsim.Bucket The one that holds it.
function Process:record(record, bucket)
  local args = { live_bytes = record.live_bytes }
  for _, name in ipairs(RECORD_FIELDS) do
    args[name] = record[name]
  end
  self:pause(record, args)
  -- Only a bucket has the bytes before a pause.
  local in_objects = self.unit == "objects"
  if in_objects or bucket.pauses == 1 then
    self:heap(record.start_ns, in_objects and record.before or bucket.bytes_max)
  end
  self:heap(record.start_ns + record.pause_ns, in_objects and record.live or record.live_bytes)
end

---@param bucket gcsim.Bucket
function Process:bucket(bucket)
  if bucket.pauses == 1 then
    self:pause(bucket)
  else
    local sums = { pauses = bucket.pauses, mark_ns = bucket.mark_ns, sweep_ns = bucket.sweep_ns }
    self:slice(SUMS, "pauses", bucket.start_ns, bucket.stop_ns - bucket.start_ns, sums)
    self:slice(PAUSES, "longest pause", bucket.longest_start_ns, bucket.longest_ns)
  end
  self:heap(bucket.start_ns, bucket[self.unit .. "_max"])
  self:heap(bucket.stop_ns, bucket[self.unit .. "_min"])
end

--- Every pause counts once: by its record if the history has all of its bucket, or else in that.
---@param result gcsim.Result
---@param history gcsim.Record[]
function Process:run(result, history)
  local stats = assert(result.stats)
  local forgotten, passed = stats.pauses - #history, 0
  self:add { name = "thread_name", ph = "M", tid = PAUSES, args = { name = "pauses" } }
  if forgotten > 0 and result.timeline[1].pauses > 1 then
    self:add { name = "thread_name", ph = "M", tid = SUMS, args = { name = "pauses, summed" } }
  end
  local first_size = results.first_size(result)
  if first_size then
    self:heap(self.start_ns, first_size)
  end
  for _, bucket in ipairs(result.timeline) do
    if passed < forgotten then
      self:bucket(bucket)
    else
      for index = passed + 1, passed + bucket.pauses do
        self:record(history[index - forgotten], bucket)
      end
    end
    passed = passed + bucket.pauses
  end
  self:heap(self.start_ns + stats.elapsed_ns, stats[self.unit])
end

---@param list gcsim.Result[]
---@param varying string[] The options that name the processes.
---@param history gcsim.Record[] Of the one run in `list`, or empty.
---@return string json
function trace_events.encode(list, varying, history)
  local lines = {}
  for pid, result in ipairs(list) do
    local fields = { lines = lines, pid = pid, start_ns = result.start_ns or 0 }
    local process = setmetatable(tables.merge(fields, { unit = results.unit(result) }), Process)
    local name = ("%s: %s"):format(
      heading.scenario(result),
      heading.options(result.options, varying)
    )
    name = result.error and ("%s (failed: %s)"):format(name, result.error) or name
    process:add { name = "process_name", ph = "M", tid = PAUSES, args = { name = name } }
    if result.stats then
      process:run(result, history)
    end
  end
  return ('{"displayTimeUnit":"ns","traceEvents":[\n%s\n]}\n'):format(table.concat(lines, ",\n"))
end

return trace_events
