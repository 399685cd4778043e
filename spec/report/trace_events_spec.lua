local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"
local tables = require "gcsim.tables"

-- Returns the trace's events and the first result.
local function trace(command, body, ...)
  local scenario = files.temp("s.lua", "return function(vm) " .. body .. " end")
  local path = files.folder() .. "/trace.json"
  local outcome = process.gcsim { command, scenario, "--format=json", "--trace-events", path, ... }
  assert.equal(0, outcome.status, outcome.stderr)
  return dkjson.decode(files.read(path)).traceEvents, (dkjson.decode(outcome.stdout))
end

local function named(events, name)
  return tables.map(events, function(event)
    return event.name == name and event or nil
  end)
end

-- Truncates, as some readers do.
local function ns(microseconds)
  return math.floor(microseconds * 1000)
end

local function heap_sizes(events, unit)
  return tables.map(named(events, "heap"), function(event)
    return event.args[unit]
  end)
end

-- Each pause must count once, alone or in a sum, and no two may overlap.
local function assert_whole(events, stats)
  local found, free_at = { pauses = #named(events, "pause"), mark_ns = 0, sweep_ns = 0 }, 0
  for _, event in ipairs(events) do
    if event.name == "pauses" then
      for name, sum in pairs(event.args) do
        found[name] = found[name] + sum
      end
    elseif event.name == "mark" or event.name == "sweep" then
      found[event.name .. "_ns"] = found[event.name .. "_ns"] + ns(event.dur)
    elseif event.name == "pause" or event.name == "longest pause" then
      assert.is_true(ns(event.ts) >= free_at)
      free_at = ns(event.ts) + ns(event.dur)
      found.pause_max_ns = math.max(found.pause_max_ns or 0, ns(event.dur))
    end
  end
  assert.is_true(free_at <= stats.elapsed_ns)
  for _, name in ipairs { "pauses", "mark_ns", "sweep_ns", "pause_max_ns" } do
    assert.equal(stats[name], found[name], name)
  end
end

describe("--trace-events", function()
  it("writes the pauses, their phases and the heap", function()
    local events, result = trace("run", "vm:push_int(1); vm:churn(2500)")
    assert_whole(events, result.stats)
    assert.same({ 0, 1000, 1, 1000, 1, 503 }, heap_sizes(events, "objects"))
    local args = named(events, "pause")[2].args
    assert.same({ 2, "full", "threshold", 999 }, { args.index, args.kind, args.cause, args.freed })
  end)

  it("counts bytes if the VM does", function()
    local events = trace("run", "vm:churn(150)", "--unit=bytes", "--threshold=1600")
    assert.same({ 0, 1600, 0, 800 }, heap_sizes(events, "bytes"))
  end)

  it("has only the heap of a run that never paused", function()
    local events = trace("run", "vm:churn(5)")
    assert.same({ 0, 5 }, heap_sizes(events, "objects"))
    assert.same({}, named(events, "pause"))
  end)

  it("starts at reset_stats", function()
    local events, result = trace("run", "vm:churn(1e6 + 7); vm:reset_stats(); vm:churn(1000)")
    assert_whole(events, result.stats)
    assert.same({ 7, 1000, 0, 7 }, heap_sizes(events, "objects"))
  end)

  it("sums the pauses that the history has lost #long", function()
    local events, result = trace("run", "vm:churn(30000)", "--stress")
    assert_whole(events, result.stats)
    assert.is_true(#named(events, "pause") > 9900)
  end)

  it("gives each configuration of a comparison a process", function()
    local events, first =
      trace("compare", "vm:push_int(1); vm:churn(1000)", "--stress", "--max-heap=5,1")
    assert_whole(events, first.stats)
    local processes = named(events, "process_name")
    assert.matches("s.lua: max_heap 5$", processes[1].args.name)
    assert.matches("max_heap 1 %(failed: .*out of memory", processes[2].args.name)
  end)
end)
