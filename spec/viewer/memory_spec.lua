-- Memory as the viewer draws it: the blocks of `heap_size`, and the words of a collector in Lua.
local core = require "gcsim.core"
local support = require "spec.viewer.support"
local tables = require "gcsim.tables"

-- Keeps the latest few of 40 records of mixed sizes, and calls `check` at the end.
local function mixed(check, largest)
  return function(vm)
    for turn = 1, 40 do
      local record = vm:push_record(1, turn == 20 and largest or 16 * math.random(4))
      vm:set(record, 1, turn)
      vm:set_root("r" .. math.random(3), record)
      vm:pop()
      if turn % 9 == 0 then
        vm:step()
      end
    end
    vm:collect()
    check(vm)
  end
end

-- Four holes of 32 bytes, and then an object of 96.
local function fragments(vm)
  for index = 1, 8 do
    local record = vm:push_record(0, 32)
    vm:set_root("r" .. index, index % 2 == 0 and record or nil)
    vm:pop()
  end
  vm:push_record(0, 96)
end

local function assert_no_overlap(timeline, state)
  local blocks = tables.map(tables.keys(state.address), function(id)
    local from = state.address[id]
    return state.colour[id] ~= "freed" and { from, from + timeline.shapes[id].bytes } or nil
  end)
  table.sort(blocks, function(a, b)
    return a[1] < b[1]
  end)
  for index = 2, #blocks do
    assert(blocks[index - 1][2] <= blocks[index][1], "two blocks overlap")
  end
end

describe("with heap_size, the viewer", function()
  for _, collector in ipairs(core.catalog().collectors) do
    it("has the VM's blocks under " .. collector.name, function()
      for heap_size, largest in pairs { [1024] = 80, [24576] = 9000 } do
        local expected = {}
        local scenario = mixed(function(vm)
          for object in vm:objects() do
            expected[vm:id(object)] = { core.block(vm, object) }
          end
        end, largest)
        local options = {
          collector = collector.name,
          allocator = "first-fit",
          step = 3,
          block_size = 128,
          line_size = 32,
        }
        local recording = support.record(scenario, tables.merge(options, { heap_size = heap_size }))
        assert.is_nil(recording.result.error)
        local timeline, actual = recording.timeline, {}
        for _, state in timeline:play() do
          assert_no_overlap(timeline, state)
        end
        for id, address in pairs(timeline.state.address) do
          actual[id] = { address, timeline.shapes[id].bytes }
        end
        assert.same(expected, actual)
      end
    end)
  end

  it("tells of a search for a hole that fails, and of the compaction that cures it", function()
    local options = { heap_size = 256, allocator = "first-fit" }
    assert.matches(
      "needs 96 bytes.*Sweeps #7"
        .. ".*128 bytes are free, and an object of up to 32 would fit%..*out of memory",
      support.story(fragments, options)
    )
    assert.matches(
      "needs 96 bytes.*Slides #8 down from address 224 to 96"
        .. ".*up to 128 would fit%..*Allocates #9[^\n]*takes 96 bytes at address 128%.",
      support.story(fragments, tables.merge(options, { collector = "mark-compact" }))
    )
  end)
end)

describe("under a collector written in Lua, the viewer", function()
  for _, name in ipairs { "cheney", "counting", "sliding", "sticky" } do
    it("ends with the words that " .. name .. " has, and tells each access", function()
      local values, owners, stats
      local scenario = mixed(function(vm)
        values, owners = core.words(vm, 1, 200)
        stats = vm:stats()
      end, 80)
      local path = ("spec/mirror/collectors/%s.lua"):format(name)
      local recording = support.record(scenario, { collector = path, heap_size = 1600 })
      assert.is_nil(recording.result.error)
      local state, covered, reads = recording.timeline.state, {}, 0
      for id, first in pairs(state.first_word) do
        for address = first, first + state.word_count[id] - 1 do
          covered[address] = id
        end
      end
      for address, value in ipairs(values) do
        assert.same(
          { value, owners[address] },
          { tonumber(state.word[address] or 0), covered[address] or 0 }
        )
      end
      local READS = { ["mem:read"] = 1, ["mem:size"] = 1, ["mem:slots"] = 1 }
      for step in recording.timeline:play() do
        for _, event in ipairs(step.events) do
          local cost = event.type == "mem:move" and event.count or READS[event.type]
          reads = reads + (cost or 0)
          assert(not cost or step.place:find("collectors/%a+%.lua:%d+$"), "an access has no line")
        end
      end
      assert.equal(stats.reads, reads)
    end)
  end

  local function bump(collect)
    return function(mem)
      local top = 1
      return {
        alloc = function(n)
          top = top + n
          return top - n
        end,
        collect = function()
          collect(mem)
        end,
      }
    end
  end

  local function one_pair(vm)
    vm:set_root("main", vm:push_pair(7, nil))
    vm:pop()
    vm:collect()
  end

  it("tells its steps up to the fault, and shows the object and the line", function()
    local line = debug.getinfo(1, "l").currentline + 3
    local collector = bump(function(mem)
      mem[1] = mem[4]
      mem:free(1, 2)
    end)
    local timeline = support.record(one_pair, { collector = collector, heap_size = 512 }).timeline
    local texts, culprit = {}, nil
    for step, state in timeline:play() do
      texts[#texts + 1], culprit = timeline:text(step, {}), state.note[1]
    end
    assert.same({
      "gcsim calls collect().",
      "Reads 1 from mem[4], the left slot of #2.",
      "Writes 1 to mem[1], the header of #1.",
      "Frees 2 words from 1.",
    }, { table.unpack(texts, #texts - 4, #texts - 1) })
    assert.matches("freed int #1 .* %-> pair #2 .* %-> int #1$", texts[#texts])
    assert.equal("wrong", culprit)
    assert.matches("memory_spec.lua:" .. line .. "$", timeline.steps[#timeline.steps].place)
  end)

  it("names a root only while the collector collects", function()
    local options = { collector = "spec/mirror/collectors/counting.lua", heap_size = 512 }
    local story = support.story(one_pair, options)
    assert.matches("from mem%[%-1%], a root%.", story)
    assert.not_matches("mem%[%-%d%], which is", story:match("^.-asks for a collection"))
    options.collector = "spec/mirror/collectors/cheney.lua"
    assert.matches("%], which is the root ‘main’", support.story(one_pair, options))
  end)

  it("shows the first steps of an alloc that never returns #long", function()
    local function collector(mem)
      return {
        alloc = function()
          repeat
          until mem[1] ~= 0
        end,
      }
    end
    local story = support.story(one_pair, { collector = collector, heap_size = 512 })
    assert.matches("calls alloc%(2%).\nReads 0 from mem%[1%].*seems to loop for ever", story)
  end)

  it("refuses a heap that is too large to draw", function()
    local _, problem = pcall(support.record, one_pair, { collector = bump(), heap_size = 1e6 })
    assert.matches("more than 32,768 words.*%-%-heap%-size", tostring(problem))
  end)
end)
