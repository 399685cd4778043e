-- lua5.4 run.lua BUILD CASES SEED, which `make fuzz` runs.
--
-- A damaged file must be refused with its line or byte, or else give a sound heap that can be
-- saved. Either way, the outcome must not depend on where the reader's window ends. The one
-- pass behind `base` must judge a trace as a collection before each allocation does. After a
-- crash, the file is BUILD/case.
local build = arg[1]
local cases = math.tointeger(tonumber(arg[2])) or 100000
local seed = math.tointeger(tonumber(arg[3])) or os.time()

local core = assert(package.loadlib(build .. "/core.so", "luaopen_gcsim_core"))()
local mutate = require "spec.fuzz.mutate"
local snapshots = require "spec.import.snapshots"
local traces = require "spec.import.traces"

local WINDOW = 1 << 16
local PATH = build .. "/case"
local KEY_ORDERS = { { "snapshot", "nodes", "edges" }, { "edges", "strings", "nodes", "snapshot" } }
local COLLECTORS = core.collectors()

local function random_snapshot()
  local nodes = snapshots.random(math.random(30))
  for _, node in ipairs(nodes) do -- names that the reader acts on
    local edge = node.edges[1]
    if edge and edge[1] == "internal" then
      local in_weak_map = ("1 / pair in WeakMap (table @%d)"):format(node.id)
      edge[2] = ({ "properties", "value", in_weak_map })[math.random(3)]
    end
    node.name = math.random(5) == 1 and "system / PropertyCell" or node.name .. "\1"
  end
  local document = snapshots.document(nodes)
  document.trace_tree = { 1, { "]", { 2 } } }
  return snapshots.encode(document, KEY_ORDERS[math.random(2)], math.random(4) == 1)
end

-- Some threads get lines of their own, and some lines a lock.
local function random_trace()
  local others = { "\nx T1 L1\n", "\nx T2 L0\n", "\na T9 O1 S8 N0\n" }
  return (
    traces.random(math.random(60)):gsub("\n", function()
      return others[math.random(30)]
    end)
  )
end

local function check_round_trip(vm, reachable)
  local copy <close> = core.new()
  local file <close> = assert(io.tmpfile())
  vm:save(file)
  file:seek("set")
  copy:load(file)
  assert(copy:collect().live_bytes == reachable, "the saved heap differs")
end

local function describe_heap(vm)
  local seen = {}
  for object in vm:objects() do
    vm:find(vm:file_id(object))
    seen[#seen + 1] = vm:label(object) .. vm:bytes(object) .. tostring(vm:why(object))
  end
  local survey = core.survey(vm, 3)
  core.census(vm, 3)
  check_round_trip(vm, survey.bytes)
  assert(survey.objects == vm:collect().live, "the survey and the collector disagree")
  return table.concat(seen, "\n")
end

-- Whether the file was accepted, and all that came of it but the byte of a refusal.
local function try(method, text, options)
  assert(assert(io.open(PATH, "wb")):write(text)):close()
  local vm <close> = core.new(options)
  local ok, message = pcall(vm[method], vm, PATH, { cut = { "p1", "p2" } })
  if ok then
    return true, describe_heap(vm)
  end
  local reason = message:match(": byte %d+: (.+)") or message:match(": (line %d+: .+)")
  assert(reason, message)
  assert(vm:height() == 0 and (method == "replay" or vm:stats().allocated == 0), "the VM changed")
  return false, reason .. describe_heap(vm)
end

-- The line at which the file is refused, or else the most bytes that were alive at once.
local function verdict(is_one_pass)
  local vm <close> = core.new { policy = "fixed", threshold = is_one_pass and 30 or 0 }
  if is_one_pass then
    core.measure_lifetimes(vm, true)
  end
  local ok, message = pcall(vm.replay, vm, PATH)
  if not ok then
    return message:match(": (%l+ %d+): ")
  end
  vm:collect()
  return is_one_pass and core.lifetimes(vm).live_peak or vm:stats().peak_bytes
end

print(("fuzzing %d cases with SEED=%d"):format(cases, seed))
math.randomseed(seed)
local accepted, originals = { load = 0, replay = 0 }, {}
for case = 0, cases - 1 do
  if case % 50 == 0 then
    originals = { load = random_snapshot(), replay = random_trace() }
  end
  local method = case % 2 == 0 and "load" or "replay"
  local options =
    { collector = COLLECTORS[math.random(#COLLECTORS)], threshold = math.random(0, 9) }
  options.verify, options.nursery, options.step = true, 3, 5
  local text = mutate(originals[method])
  local ok, outcome = try(method, text, options)
  assert(method == "load" or verdict(true) == verdict(false), "the one pass is wrong")
  if text ~= "" and text:byte() < 128 then -- a file's first bytes may name its encoding
    local _, shifted = try(method, (" "):rep(WINDOW - math.random(#text)) .. text, options)
    assert(shifted == outcome, "the outcome depends on the window")
  end
  accepted[method] = accepted[method] + (ok and 1 or 0)
end
os.remove(PATH)
print(
  ("%d snapshots and %d traces were accepted, the rest refused"):format(
    accepted.load,
    accepted.replay
  )
)
