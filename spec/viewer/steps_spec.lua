local align = require "gcsim.viewer.align"
local gcsim = require "gcsim"
local support = require "spec.viewer.support"

local assert_tells = support.assert_tells

-- #5 -> (#3 -> (#2, #2), #4 -> (#2, nil)), where #2 is an int, and #1 is garbage.
local function diamond(vm)
  vm:churn(1)
  local shared = vm:push_int(7)
  vm:set_root("main", vm:push_pair(vm:push_pair(shared, shared), vm:push_pair(shared, nil)))
  vm:pop(4)
  vm:collect()
end

-- In mid-cycle, the only way to the int #1 moves from the grey #2 to the black #3.
local function hide(vm)
  local prize = vm:push_int(42)
  local grey = vm:push_pair(prize, nil)
  local black = vm:push_pair(grey, nil)
  vm:set_root("main", black)
  vm:pop(3)
  vm:step()
  vm:set(black, "right", prize)
  vm:set(grey, "left", nil)
  repeat
  until select(2, vm:step())
end

describe("the viewer tells", function()
  local cases = {
    {
      { strategy = "stack" },
      "Marks #5, which the root ‘main’ holds",
      "Pops #5",
      "Marks #4, which the right slot of #5",
      "Pops #3",
      "#4 has been scanned, and turns black. It points to #2, which was marked already",
      "#1 is still white",
      "Sweeps #1",
      "4 objects are left",
    },
    {
      { strategy = "recursive" },
      "Marks #3",
      "a call for it begins",
      "#2 has no slots",
      "Its call returns",
    },
    {
      { strategy = "elevator" },
      "Takes #5 from the grey bitmap",
      "Takes #3 from the grey bitmap",
      "It is prefetched",
      "Takes #4",
      "#3 has been scanned",
    },
    {
      { strategy = "green-tea" },
      "Takes #5 from the queue of pages",
      "waits in the queue of pages",
      "Takes #3",
      "#3 has been scanned",
      "Takes #4",
    },
    { { strategy = "queue" }, "Takes #5", "Takes #3", "Takes #4" },
    {
      { strategy = "reversal" },
      "stores nil in the left slot of #5",
      "Climbs back to #5, and restores the left slot to point at #3",
    },
    {
      { strategy = "bounded", worklist = 1 },
      "Marks #3",
      "The mark stack is full",
      "Its card led back to it",
    },
    {
      { strategy = "prefetch" },
      "Pops #5 off the mark stack. It is prefetched",
      "Marks #4, which the right slot of #5",
    },
    {
      { strategy = support.recursive_marker },
      "Marks #3, which it has just read from the left slot of #5",
      "finds #2, which is marked already. #3 has no slot left",
    },
    {
      { strategy = support.reversing_marker },
      "Overwrites the left slot of #5 with nil, in place of #3",
      "Restores the left slot of #5 to #3",
    },
    {
      { collector = "mark-compact" },
      "Sweeps #1",
      "Slides #2 down from address 16 to 8",
    },
    {
      { collector = "copying" },
      "Copies #5",
      "Copies #3",
      "Copies #4",
      "Copies #2",
      "#1 is freed without a visit",
    },
    {
      { collector = "refcount" },
      "Frees #1, as its count is 0",
      "Allocates #2",
      "The count of #2 is now 3",
      "goes on trial",
      "whose count is 1. The objects on trial explain 0",
    },
  }
  for _, case in ipairs(cases) do
    it(case[2], function()
      assert_tells(support.story(diamond, case[1]), { table.unpack(case, 2) })
    end)
  end

  for barrier, lines in pairs {
    dijkstra = { "Points the right slot of #3 at #1", "shades #1: it was stored" },
    steele = { "sends #3 back", "Marks #1, which the right slot of #3" },
    yuasa = { "shades #1" },
    none = {
      "Black now points at white",
      "stops with an error",
      "left int #1 unmarked",
      "root 'main' -> pair #3 .right -> int #1",
    },
  } do
    it("what the barrier " .. barrier .. " does", function()
      assert_tells(
        support.story(hide, { collector = "incremental", step = 4, barrier = barrier }),
        lines
      )
    end)
  end

  it("every object of a message by the picture's name, and its chain once", function()
    local story = support.story(function(vm)
      local pair = vm:push_pair(9, nil)
      vm:set_label(pair, "not int 1")
      error(vm:describe(pair) .. " holds " .. vm:describe(vm:get(pair, 1)) .. ", not pair 1", 0)
    end, {})
    assert.matches("error: pair #2 holds int #1, not pair 1$", story)
    assert.not_matches(
      "the way to it",
      support.story(hide, { collector = "incremental", barrier = "none", step = 4 })
    )
  end)

  it("of the remembered set, and of its absence", function()
    local function scenario(vm)
      local old = vm:push_pair(nil, nil)
      vm:collect()
      vm:set(old, "left", 1)
      vm:collect("minor")
    end
    assert_tells(support.story(scenario, { collector = "generational" }), {
      "now old",
      "remembers the left slot of #1",
      "only the young are white",
      "Marks #2, which is remembered",
    })
    assert_tells(
      support.story(scenario, { collector = "generational", barrier = "none" }),
      { "no barrier remembers it", "only the young are white", "left int #2 unmarked" }
    )
  end)

  it("of weak objects and finalizers", function()
    local story = support.story(function(vm)
      local key = vm:push_int(1)
      vm:set_root("weak", vm:push_weak(key))
      vm:set_finalizer(key, function(object)
        vm:set_root("back", object)
      end)
      vm:pop(2)
      vm:push_ephemeron(vm:root("weak"), 5)
      vm:collect()
    end, { strategy = "reversal" })
    assert_tells(story, {
      "Marks #3, the value of the ephemeron #4, as its key #2 is alive",
      "#1 is unreachable, but it has a finalizer",
      "Clears the weak reference #2",
      "Marks #1, which a finalizer that waits to run holds",
      'A finalizer calls vm:set_root("back", #1)',
    })
  end)

  it("of an error that the scenario catches, and goes on", function()
    local story = support.story(function(vm)
      vm:build("list", 5)
      assert(not pcall(vm.collect, vm))
      vm:set_strategy("stack")
      vm:collect()
    end, { strategy = "recursive", max_depth = 3 })
    assert_tells(
      story,
      { "catches the error", "max_depth", "marks are dropped", "5 objects are left" }
    )
  end)

  it("of a caught error even when the next call changes nothing", function()
    local timeline, failed =
      support.record(function(vm)
        pcall(vm.pop, vm)
        vm:pop(0)
      end).timeline, {}
    for _, state in timeline:play() do
      table.insert(failed, state.status.failed or false)
    end
    assert.same({ false, true, false }, failed)
  end)

  it("of a finalizer that runs between a failed pause and its error", function()
    local pauses = 0
    local function tiring_marker(heap)
      pauses = pauses + 1
      assert(pauses < 2, "tired")
      support.recursive_marker(heap)
    end
    local story = support.story(function(vm)
      vm:set_finalizer(vm:push_int(1), function(object)
        vm:set_root("back", object)
      end)
      vm:pop()
      vm:set_threshold(0)
      vm:push_pair(1, 2)
    end, { strategy = tiring_marker, policy = "fixed" })
    assert_tells(story, { "The pause has failed", "A finalizer calls", "stops with an error" })
  end)

  it("of a cascade that is a pause, and of what it never saw", function()
    local story = support.story(function(vm)
      vm:build("list", 200)
      vm:pop()
      vm:churn(3)
    end, { collector = "refcount" })
    assert_tells(
      story,
      { "Frees #1,", "is a pause", "Frees #200,", "Allocates #203", "also made 2" }
    )
  end)
end)

describe("a watched scenario", function()
  it("keeps its listener, which can be replaced and removed", function()
    local heard = {}
    local recording = support.record(function(vm)
      for _, name in ipairs { "first", "second" } do
        vm:on_collect(function(record)
          table.insert(heard, name .. record.index)
          assert.has_error(function()
            vm:push_int(1)
          end)
        end)
        vm:collect()
      end
      vm:on_collect(nil)
      vm:collect()
    end)
    assert.same({ { "first1", "second2" }, 3 }, { heard, recording.pauses, recording.result.error })
  end)

  for name, scenario in pairs {
    ["a tail call"] = function(vm)
      return vm:pop()
    end,
    ["a call in a scope"] = function(vm)
      vm:scope(function()
        vm:push_pair(1)
      end)
    end,
    ["a call with a dot"] = function(vm)
      vm.push_int(1)
    end,
    ["a closed VM"] = function(vm)
      vm:close()
      vm:collect()
    end,
    ["a listener"] = function(vm)
      vm:on_collect(function()
        error("no")
      end)
      vm:collect()
    end,
  } do
    it("gets the error of an unwatched one from " .. name, function()
      local _, expected = pcall(gcsim.run, scenario)
      assert.matches("steps_spec.lua:%d+:", expected)
      assert.equal(expected, support.record(scenario).result.error)
    end)
  end

  it("can nest scopes as deeply", function()
    local function nest(vm, depth)
      vm:push_int(depth)
      return vm:push_pair(nil, depth > 0 and vm:scope(nest, vm, depth - 1) or nil)
    end
    local story = support.story(function(vm)
      nest(vm, 120)
    end)
    assert_tells(
      story,
      { "Pops #122 and #121 off the VM’s stack, and pushes #122", "ends with 242" }
    )
  end)

  it("can yield inside a scope", function()
    local recording = support.record(function(vm)
      local resume = coroutine.wrap(function()
        return vm:scope(function()
          return vm:push_int(coroutine.yield())
        end)
      end)
      resume()
      assert.equal(5, vm:value(resume(5)))
    end)
    assert.is_nil(recording.result.error)
  end)
end)

it("panes meet again after a loop that one of them runs for longer", function()
  local function scenario(vm)
    for _ = 1, 3 do
      vm:build("list", 4)
      repeat
      until select(2, vm:step())
    end
  end
  local recordings = {
    support.record(scenario, { collector = "mark-sweep" }),
    support.record(scenario, { collector = "incremental", step = 2 }),
  }
  local builds, totals = 0, { 0, 0 }
  for _, stretch in ipairs(align.stretches(recordings)) do
    totals = { totals[1] + stretch.counts[1], totals[2] + stretch.counts[2] }
    if stretch.code:find("build") then
      builds = builds + 1
      assert.same({ 1, 1 }, stretch.counts)
    end
  end
  assert.same(
    { 3, #recordings[1].timeline.steps, #recordings[2].timeline.steps },
    { builds, table.unpack(totals) }
  )
end)
