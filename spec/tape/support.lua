-- Runs a program as a script and from its tape, and describes what each left behind.
local core = require "gcsim.core"
local tapes = require "gcsim.run.tape"

local support = {}

local function without_times(figures)
  for name in pairs(figures) do
    figures[name] = not name:find("_ns$") and figures[name] or nil
  end
  return figures
end

-- A line for each object: where it is, and what it holds.
local function describe_heap(vm)
  local lines = {}
  for object in vm:objects() do
    local words = { vm:id(object), vm:kind(object), vm:bytes(object), vm:address(object) }
    words[#words + 1] = vm:kind(object) == "int" and vm:value(object) or nil
    for slot = 1, vm:slots(object) do
      local is_usable, child = pcall(vm.get, vm, object, slot)
      words[#words + 1] = is_usable and child and vm:id(child) or 0
    end
    lines[#lines + 1] = table.concat(words, " ")
  end
  return table.concat(lines, "\n")
end

local function describe_stack(vm)
  local ids = {}
  for depth = 1, vm:height() do
    ids[depth] = vm:peek(depth) and vm:id(vm:peek(depth)) or 0
  end
  return ids
end

-- Every counter of the run and of each pause, the heap, and the error without its place.
function support.outcome(options, program)
  local vm <close> = core.new(options)
  local ok, problem = pcall(program, vm)
  local outcome = { stats = without_times(vm:stats()), history = vm:history() }
  if ok then
    outcome.stack = describe_stack(vm)
  else
    outcome.stats.height = nil -- an error cuts the stack back as it leaves a scope
    outcome.error = problem:gsub("^[^:]*:%d+: ", "")
    outcome.kind = (core.error_details(problem) or {}).kind
  end
  for _, record in ipairs(outcome.history) do
    without_times(record)
  end
  outcome.heap = describe_heap(vm)
  return outcome
end

function support.replayed(options, tape)
  return support.outcome(options, function(vm)
    tape:replay(vm)
  end)
end

function support.record(program)
  local tape, why = tapes.record(program)
  return tape or error(why)
end

return support
