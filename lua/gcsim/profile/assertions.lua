--- Registers `allocates_at_most` and `leak` with luassert. It makes `has_no_leak` of the second.
local assert = require "luassert"
local core = require "gcsim.core"
local findings = require "gcsim.profile.findings"
local say = require "say"
local units = require "gcsim.format.units"
local words = require "gcsim.profile.words"

local CALLS, COLLECTIONS = 2400, 24 -- to find a leak
local TICK_BYTES = 56 -- about what each of those calls adds, so that the profiler's clocks advance
local MOST_LINES = 5

---@param f function
---@param warm_up function
---@param settings table
---@return gcsim.Findings
local function measure(f, warm_up, settings)
  local profiler <close> = core.profiler(settings)
  profiler:call(f, warm_up)
  local counted = profiler:findings(false)
  if counted.lacked_memory then
    error("out of memory for the profile", 0)
  end
  return findings.complete(counted, "")
end

--- What a second call allocates. The first is made at the same depth, so the stack is warm too.
---@param f function
---@return gcsim.Findings
local function measure_call(f)
  local function call()
    return f()
  end
  return measure(call, call, { only_counts = true })
end

---@generic T
---@param list T[]
---@param describe fun(item: T): string
---@return string
local function listing(list, describe)
  local rows = {}
  for index = 1, math.min(#list, MOST_LINES) do
    rows[index] = "\n  " .. describe(list[index])
  end
  rows[#rows + 1] = #list > MOST_LINES and ("\n  and %d more"):format(#list - MOST_LINES) or nil
  return table.concat(rows)
end

--- Hands luassert the parts of the failure's message, as they are.
---@param state table
---@param arguments table
---@param message any The user's own.
---@param ... string
local function explain(state, arguments, message, ...)
  state.failure_message = message or rawget(state, "failure_message")
  arguments[1], arguments[2] = ...
  arguments.n, arguments.nofmt = 2, { true, true }
end

local function allocates_at_most(state, arguments, level)
  local bytes, f, message = table.unpack(arguments, 1, 3)
  if type(bytes) ~= "number" or type(f) ~= "function" then
    local usage = "the assertion 'allocates_at_most' takes bytes and a function, got %s and %s"
    error(usage:format(type(bytes), type(f)), (level or 1) + 1)
  end
  local found = measure_call(f)
  local lines = listing(found.lines, function(line)
    local blocks = units.several(findings.blocks(line), "block")
    return ("%s: %s B in %s"):format(findings.name(line), units.count(line.bytes), blocks)
  end)
  explain(
    state,
    arguments,
    message,
    units.value(bytes),
    units.count(found.profile.bytes) .. " B" .. lines
  )
  return found.profile.bytes <= bytes
end

--- A cache that has filled up makes the heap rise too, but not in the last quarter of the calls.
---@param profile gcsim.Profile
---@return boolean
local function is_still_rising(profile)
  local highest = { [true] = 0, [false] = 0 }
  for _, point in ipairs(profile.timeline) do
    local is_late = point.bytes > profile.bytes * 3 / 4
    highest[is_late] = math.max(highest[is_late], point.live_bytes)
  end
  return highest[true] > 1.1 * highest[false]
end

local function leaks(state, arguments, level)
  local f, message = table.unpack(arguments, 1, 2)
  if type(f) ~= "function" then
    error(("the assertion 'leak' takes a function, got %s"):format(type(f)), (level or 1) + 1)
  end
  local step = (measure_call(f).profile.bytes + TICK_BYTES) * CALLS // COLLECTIONS
  local found = measure(function()
    for _ = 1, CALLS do
      f()
      local _ = {}
    end
  end, os.clock, { step = step })
  local rise = is_still_rising(found.profile) and words.unexplained_rise(found)
  local lines = listing(found.profile.leaks, function(leak)
    local holder = leak.held_by and ", held by " .. leak.held_by or ""
    return ("%s keeps growing, to %s%s"):format(
      findings.name(leak),
      units.bytes(leak.growth_bytes),
      holder
    )
  end)
  if rise then
    lines = ("%s\n  the live heap rises by %s, of which most is from:"):format(
      lines,
      units.bytes(rise)
    ) .. listing(words.largest_at_peak(found), function(part)
      return ("  %s: %s"):format(findings.name(part.line), units.bytes(part.bytes))
    end)
  end
  explain(state, arguments, message, units.count(CALLS), lines)
  return lines ~= ""
end

---@param name string
---@param holds function
---@param if_not string
---@param if_so string The message when the assertion is negated.
local function register(name, holds, if_not, if_so)
  local positive, negative = "gcsim." .. name .. ".positive", "gcsim." .. name .. ".negative"
  say:set(positive, if_not)
  say:set(negative, if_so)
  assert:register("assertion", name, holds, positive, negative)
end

register(
  "allocates_at_most",
  allocates_at_most,
  "Expected the call to allocate at most %s B, but it took %s",
  "Expected the call to allocate more than %s B, but it took %s"
)
register(
  "leak",
  leaks,
  "Expected %s calls to leak, but nothing kept growing%s",
  "Expected %s calls not to leak, but:%s"
)
