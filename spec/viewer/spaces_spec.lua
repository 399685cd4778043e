-- The viewer draws what the spaces tell it. The oracle is what the VM itself says after each pause.
local core = require "gcsim.core"
local dkjson = require "dkjson"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local support = require "spec.viewer.support"
local tables = require "gcsim.tables"

local SMALL = { block_size = 128, line_size = 32, nursery_size = 256, step = 5, nursery = 9 }

-- The lines that the objects lie in, in a region from address 0.
local function lines_under(vm, region)
  local lines = {}
  for object in vm:objects() do
    local address, size = core.block(vm, object)
    for byte = address, address < region.to and address + size - 1 or 0, 8 do
      lines[byte // region.line_size] = address < region.to or nil
    end
  end
  return lines
end

local function facts_of(vm)
  local facts = { address = {}, old = {}, age = {}, remembered = {} }
  for object in vm:objects() do
    local id, is_old, age = vm:id(object), core.age(vm, object)
    facts.address[id], facts.old[id], facts.age[id] =
      vm:address(object), is_old or nil, age > 0 and age or nil
    for slot = 1, is_old and vm:slots(object) or 0 do
      local target = core.slot(vm, object, slot)
      facts.remembered[id .. "." .. slot] = target and not core.age(vm, target) and id or nil
    end
  end
  return facts
end

-- Records of mixed sizes, of which a few live long and point at younger ones.
local function program(report)
  return function(vm)
    local cycles = 0
    vm:on_collect(function(record)
      if record.kind ~= "step" or vm:stats().collections > cycles then
        cycles = vm:stats().collections
        table.insert(report, facts_of(vm))
        local region = (core.space(vm) or { regions = { {} } }).regions[1]
        local is_all_marked = region.line_size and vm:collector() ~= "scavenger"
        report[#report].line = is_all_marked and lines_under(vm, region) or nil
      end
    end)
    for turn = 1, 50 do
      local holder = vm:root("r" .. math.random(4))
      local record = vm:push_record(1, turn == 30 and 160 or 8 * math.random(2, 6))
      if holder and math.random(3) == 1 then
        vm:set(holder, 1, record)
      elseif math.random(2) == 1 then
        vm:set_root("r" .. math.random(4), record)
      end
      vm:pop()
      if turn % 7 == 0 then
        vm:collect(turn % 21 == 0 and "full" or "minor")
      elseif turn % 16 == 0 then
        repeat
        until select(2, vm:step())
      end
    end
    report.moved = vm:stats().moved
  end
end

local function check(options)
  local report, cycles, moves = {}, 0, 0
  local recording = support.record(program(report), tables.merge(SMALL, options))
  assert.is_nil(recording.result.error)
  local was_paused, addresses = false, {}
  for _, state in recording.timeline:play() do
    local living = {}
    for id, address in pairs(state.address) do
      local region = recording.memory:region_at(address)
      assert(region.from <= address and address + recording.timeline.shapes[id].bytes <= region.to)
      moves = moves + (address ~= (addresses[id] or address) and 1 or 0)
      addresses[id], living[id] = address, state.colour[id] ~= "freed" and address or nil
    end
    if was_paused and not state.status.paused and not state.status.phase then
      cycles = cycles + 1
      local drawn = { address = living, line = report[cycles].line and state.line }
      assert.same(
        report[cycles],
        tables.merge(drawn, { old = state.old, age = state.age, remembered = state.remembered })
      )
    end
    was_paused = state.status.paused
  end
  assert.same({ #report, report.moved }, { cycles, moves })
  assert.is_true(cycles >= 7)
end

describe("after each cycle, the viewer has the VM's addresses, ages and lines under", function()
  for _, collector in ipairs(core.catalog().collectors) do
    it(collector.name .. " #long", function()
      check { collector = collector.name }
      check { collector = collector.name, heap_size = 6000, allocator = "first-fit" }
    end)
  end

  for _, old_space in ipairs { "copying", "mark-sweep" } do
    it("a scavenger over " .. old_space .. " #long", function()
      check { collector = "scavenger", old_space = old_space, tenure = 3 }
      check {
        collector = "scavenger",
        old_space = old_space,
        heap_size = 6000,
        allocator = "best-fit",
      }
    end)
  end
end)

describe("the scenario regions shows", function()
  it("lines being marked, a hole reused and sparse blocks evacuated", function()
    for _, collector in ipairs { "immix", "sticky-immix" } do
      support.assert_tells(support.story("regions", { collector = collector }), {
        "Marks lines 0 and 3 in block 0, where #1 and #5 lie.",
        "#2, #3 and #4 are freed without a visit. But #2 shares a marked line",
        "Block 0 stays in use, but lines 1 and 2 have no mark",
        "Reuses the hole at lines 1 and 2 in block 0. Allocates #6",
        "Block 1 has no marked line, so it is clean again.",
        "Only 24 of the 128 bytes of block 0 are alive",
        "Takes the clean block 2. Evacuates #1 from block 0 to address 256",
        "Block 0 has no marked line",
      })
    end
  end)

  it("an object growing older, and being promoted", function()
    support.assert_tells(support.story("regions", { collector = "scavenger" }), {
      "Copies #1 from nursery 1 to nursery 2. It has survived 1 collection, and stays young.",
      "Copies #1 from nursery 2 to block 0. It has survived 2 collections, so it is promoted",
      "The write barrier remembers the left slot of #1",
      "Copies #12 from nursery 2 to block 1. A full collection promotes every survivor",
    })
  end)

  it("the same in an answer key", function()
    local function key(collector, format)
      local words = { "show", "regions", "--collector", collector, "--format", format }
      return process.gcsim(words).stdout
    end
    assert.matches("in block 0[^\n]*\n +marked lines: 0 3\n", key("immix", "text"))
    assert.matches("stays young.\n +ages: #1=1\n", key("scavenger", "text"))
    local last = dkjson.decode(key("sticky-immix", "json"):match("([^\n]*)\n$"))
    assert.same({ { 1, 12 }, { 8, 9 } }, { last.old, last.marked_lines })
  end)
end)

it("vm:dot frames each block and region, and gives lines and ages", function()
  local vm <close> = gcsim.new(tables.merge(SMALL, { collector = "scavenger" }))
  for _ = 1, 3 do
    vm:collect("minor")
    vm:push_pair(nil, nil)
  end
  local source = vm:dot()
  for _, part in ipairs {
    'o1 %[label="pair #1\\nline 0\\nold"',
    'o2 %[label="pair #2\\nage 1"',
    'o3 %[label="pair #3"',
    'cluster%d { label="block 0";[^\n]*gray60; o1; }',
    'cluster%d { label="nursery 2";[^\n]*gray60; o2; o3; }',
  } do
    assert.matches(part, source)
  end
end)
