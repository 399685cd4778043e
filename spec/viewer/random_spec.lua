-- Random programs under every configuration. The oracle is the same program on a VM that nobody
-- watches, and the rules of tri-colour marking.
local core = require "gcsim.core"
local gcsim = require "gcsim"
local support = require "spec.viewer.support"
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"

local SEEDS = tonumber(os.getenv("GCSIM_VIEWER_SEEDS")) or 4

local function random_program(seed, report)
  return function(vm)
    math.randomseed(seed)
    local handles, kept = {}, 0
    local function any()
      local object = handles[math.random(#handles + 1)]
      return object and vm:is_alive(object) and object or nil
    end
    local function value()
      if math.random(4) == 1 then
        return math.random(9)
      end
      return any()
    end
    local function keep(object)
      handles[#handles + 1] = object
    end
    -- stylua: ignore
    local actions = {
      function() keep(vm:push_pair(value(), value())) end,
      function() keep(vm:push_pair(value(), value())) end,
      function() keep(vm:push_record(math.random(0, 9))) end,
      function() keep(vm:push_weak(any())) end,
      function() keep(vm:push_ephemeron(any(), value())) end,
      function() keep(vm:build("random", math.random(6), seed)) end,
      function() vm:churn(math.random(3)) end,
      function() vm:pop(math.random(0, vm:height())) end,
      function() vm:set_root("r" .. math.random(3), value()) end,
      function() vm:scope(function() return vm:push_int(1), vm:push(any()) end) end,
      function() vm:step() end,
      function() vm:step() end,
      function() vm:collect(math.random(2) == 1 and "minor" or "full") end,
    }
    local function touch(object, slot)
      if math.random(4) == 1 then
        vm:get(object, slot)
      else
        vm:set(object, slot, value())
      end
    end
    local function finalize(object)
      kept = kept + 1
      vm:set_root("revived", kept % 2 == 0 and object or kept)
    end
    local function act()
      local object, roll = any(), math.random(#actions + 6)
      if actions[roll] then
        actions[roll]()
      elseif object and roll == #actions + 1 then
        vm:set_finalizer(object, finalize)
      elseif object and vm:slots(object) > 0 then
        touch(object, math.random(vm:slots(object)))
      end
    end
    report.errors = {}
    for _ = 1, 90 do
      local _, problem = pcall(act)
      report.errors[#report.errors + 1] = problem
    end
    local ok, problem = pcall(vm.collect, vm)
    report.errors[#report.errors + 1] = not ok and problem or nil
    for object in vm:objects() do
      local id = vm:id(object)
      report.address[id] = vm:address(object)
      for slot = 1, vm:slots(object) do
        local target = vm:get(object, slot)
        report.slot[id .. "." .. slot] = target and vm:id(target)
      end
    end
    local stats = vm:stats()
    report.work = { stats.pauses, stats.marked, stats.edges, stats.freed, stats.barrier_hits }
  end
end

local function strong_targets(timeline, state, id)
  local shape, targets = timeline.shapes[id], {}
  for slot = 1, (shape.kind == "pair" or shape.kind == "record") and #shape.slots or 0 do
    targets[#targets + 1] = state.slot[id .. "." .. slot]
  end
  return targets
end

local function is_marked(state, id)
  return state.colour[id] == "grey" or state.colour[id] == "black"
end

-- What must hold after a step that tells an event of this type.
local INVARIANTS = {}

function INVARIANTS.mark(_, state, event)
  assert(is_marked(state, event.id), "a marked object is white")
  if event.parent then
    local key = event.parent .. "." .. event.slot
    assert(state.slot[key] == event.id or state.reversed[key] == event.id, "no such pointer")
    assert(is_marked(state, event.parent), "a white object is scanned")
  elseif event.reason == "root" then
    local roots = {}
    for position, id in ipairs(state.root) do
      roots[#roots + 1] = state.root_name[position] ~= timelines.OPERAND and id or nil
    end
    assert(roots[event.slot] == event.id, "no such root")
  elseif event.reason == "stack" then
    assert(state.stack[event.slot] == event.id, "no such entry of the stack")
  end
end

function INVARIANTS.free(timeline, state, event)
  for id, colour in pairs(state.colour) do
    local lives = colour ~= "freed" and state.note[id] ~= "garbage"
    local points = tables.contains(strong_targets(timeline, state, id), event.id)
    assert(not (lives and points), "something that lives points at what is freed")
  end
end

function INVARIANTS.phase(timeline, state, event)
  if event.phase ~= "sweep" and event.phase ~= "flip" then
    return
  end
  assert(
    not next(state.work) and not next(state.fetched) and not next(state.reversed),
    "work is left"
  )
  for id, colour in pairs(state.colour) do
    for _, target in ipairs(colour == "black" and strong_targets(timeline, state, id) or {}) do
      assert(state.colour[target] == "black", "black points at white")
    end
  end
end

-- Adds to `seen` how often each type of event was checked.
local function check_step(timeline, state, step, seen)
  assert(not timeline:text(step, {}):find("|"), "a sentence has not chosen its number")
  for _, list in ipairs { state.work, state.fetched } do
    for _, id in pairs(list) do
      assert(is_marked(state, id), "a white object waits")
    end
  end
  for _, event in ipairs(step.events) do
    seen[event.type] = (seen[event.type] or 0) + 1
    if INVARIANTS[event.type] then
      INVARIANTS[event.type](timeline, state, event)
    end
  end
  seen.failures = (seen.failures or 0) + (state.status.failed and 1 or 0)
end

-- Returns the errors that the program caught.
local function check(seed, options, seen)
  local expected, actual = { address = {}, slot = {} }, { address = {}, slot = {} }
  gcsim.run(random_program(seed, expected), options)
  local recording = support.record(random_program(seed, actual), options)
  assert.is_nil(recording.result.error)
  assert.same(expected, actual, "watching changed the run")
  local timeline, last = recording.timeline, nil
  for step, state in timeline:play() do
    local ok, problem = pcall(check_step, timeline, state, step, seen)
    assert(ok, ok or ("seed %d: %s: %s"):format(seed, problem, timeline:text(step, {})))
    last = state
  end
  assert.same(expected.address, last.address)
  assert.same(expected.slot, last.slot)
  return expected.errors
end

local function options_for(round, chosen)
  local small = { threshold = 12, nursery = 7, step = 2 + round % 7, worklist = 1 + round % 2 }
  return tables.merge(small, { block_size = 128, line_size = 32 }, chosen)
end

describe("the steps of a random program agree with the VM under", function()
  local markers = { support.recursive_marker, support.reversing_marker }
  for _, collector in ipairs(core.catalog().collectors) do
    local strategies = { table.unpack(collector.strategies) }
    table.move(markers, 1, collector.scripted and #markers or 0, #strategies + 1, strategies)
    it(collector.name .. (#strategies > 1 and " #long" or ""), function()
      local seen = {}
      for index, strategy in ipairs(strategies) do
        for round = 1, #strategies > 1 and SEEDS // 4 or SEEDS do
          local options = options_for(round, { collector = collector.name, strategy = strategy })
          assert.same({}, check(100 * round + index, options, seen))
        end
      end
      for type in pairs(INVARIANTS) do
        assert(seen[type], "no " .. type .. " was checked")
      end
    end)
  end

  local function lazy_marker(heap)
    for root in heap:roots() do
      if heap:mark(root) and heap:slots(root) > 0 then
        heap:set(root, 1, nil)
      end
    end
  end

  -- A case with a message must fail with it, and the program catches the errors.
  for name, case in pairs {
    steele = { { collector = "incremental", barrier = "steele" } },
    yuasa = { { collector = "incremental", barrier = "yuasa" } },
    ["a small Immix heap"] = { { collector = "sticky-immix", heap_size = 4096 } },
    ["a small nursery"] = { { collector = "scavenger", heap_size = 8192, nursery_size = 160 } },
    ["a scavenger with no barrier"] = {
      { collector = "scavenger", barrier = "none" },
      "no write barrier",
    },
    stress = { { collector = "incremental", stress = true } },
    ["slices with no barrier"] = {
      { collector = "incremental", barrier = "none" },
      "no write barrier",
    },
    ["a nursery with no barrier"] = {
      { collector = "generational", barrier = "none" },
      "no write barrier",
    },
    ["a shallow recursion"] = {
      { collector = "generational", strategy = "recursive", max_depth = 2 },
      "max_depth",
    },
    ["a wrong marker"] = { { strategy = lazy_marker }, "not restored" },
    ["a full heap"] = { { collector = "refcount", max_heap = 8 }, "out of memory" },
  } do
    it(name .. " #long", function()
      local chosen, message = table.unpack(case)
      local seen, caught, round = {}, {}, 0
      while round < SEEDS // 2 or message and not caught[1] and round < 100 do
        round = round + 1
        tables.append(caught, check(round, options_for(round, chosen), seen))
      end
      assert.equal(#caught, seen.failures, "each error is a step")
      assert.matches(message or "^$", table.concat(caught, "\n"))
    end)
  end
end)
