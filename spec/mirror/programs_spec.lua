-- Random programs under collectors written in Lua, against a graph that is kept in Lua tables.
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local support = require "spec.mirror.support"

local EXACT = { cheney = true, sliding = true, sticky = true }

-- The model's objects are { handle, slots, value?, words }, with false in a nil slot.
local function reachable_in(model)
  local order, seen = {}, {}
  local function reach(object)
    if object and not seen[object] then
      seen[object], order[#order + 1] = true, object
    end
  end
  for _, roots in ipairs { model.stack, model.named } do
    for _, object in ipairs(roots) do
      reach(object)
    end
  end
  for _, object in ipairs(order) do
    for _, child in ipairs(object.slots) do
      reach(child)
    end
  end
  return order
end

local function assert_words_agree(vm, model)
  local words = core.words(vm, 1, core.mirror(vm).size)
  local function address_of(object)
    return object and vm:address(object.handle) // 8 + 1 or 0
  end
  for _, object in ipairs(reachable_in(model)) do
    for offset = 1, object.words - 1 do
      local wanted = offset <= #object.slots and address_of(object.slots[offset]) or object.value
      assert(words[address_of(object) + offset] == (wanted or 0), "a word is wrong")
    end
  end
end

-- Objects that lose their last root stay in use until the next allocation, as they may.
local function run_program(vm, seed, after_collect)
  local model, usable = { stack = {}, named = { false, false } }, {}
  local function pick()
    return usable[math.random(#usable + 1)] or false
  end
  local function handle(object)
    return object and object.handle or nil
  end
  local function born(object)
    table.insert(model.stack, object)
    usable = reachable_in(model)
  end
  local operations = {
    function()
      local value = math.random(1000)
      born { handle = vm:push_int(value), slots = {}, value = value, words = 2 }
    end,
    function()
      local left, right = pick(), pick()
      local pair = vm:push_pair(handle(left), handle(right))
      born { handle = pair, slots = { left, right }, words = 3 }
    end,
    function()
      local count, bytes, slots = math.random(0, 4), math.random(0, 50), {}
      for slot = 1, count do
        slots[slot] = false
      end
      local words = math.max(math.ceil(bytes / 8), 1 + count)
      born { handle = vm:push_record(count, bytes), slots = slots, words = words }
    end,
    function()
      if #model.stack >= 2 then
        local right, left = table.remove(model.stack), table.remove(model.stack)
        born { handle = vm:push_pair(), slots = { left, right }, words = 3 }
      end
    end,
    function()
      local count = math.random(0, #model.stack)
      vm:pop(count)
      for _ = 1, count do
        table.remove(model.stack)
      end
    end,
    function()
      table.insert(model.stack, pick())
      vm:push(handle(model.stack[#model.stack]))
    end,
    function()
      local index = math.random(2)
      model.named[index] = pick()
      vm:set_root("root" .. index, handle(model.named[index]))
    end,
    function()
      for _ = 1, 3 do
        local object, value = pick(), pick()
        if object and #object.slots > 0 then
          local slot = math.random(#object.slots)
          object.slots[slot] = value
          vm:set(object.handle, slot, handle(value))
        end
      end
    end,
  }
  math.randomseed(seed)
  for step = 1, 300 do
    operations[math.random(#operations)]()
    if step % 30 == 0 then
      local record = vm:collect(step % 60 == 0 and "full" or "minor")
      usable = reachable_in(model)
      after_collect(model, record)
    end
  end
end

for _, name in ipairs(support.names) do
  describe("the Lua collector " .. name, function()
    local words = name == "counting" and 1024 or 400

    it("keeps the words of random programs as a model has them", function()
      for seed = 1, 6 do
        local vm <close> = support.open(name, words, { stress = seed == 1 })
        run_program(vm, seed, function(model, record)
          assert_words_agree(vm, model)
          if EXACT[name] and record.kind == "full" then
            assert.equal(#reachable_in(model), record.live)
            assert.is_nil(core.leak(vm))
          end
        end)
        local stats = vm:stats()
        assert.equal(stats.allocated - stats.freed, vm:count())
      end
    end)

    it("is charged for what a wrapper around mem counts", function()
      local reads, writes = 0, 0
      local vm
      vm = support.open(function(mem, size)
        local counter = {}
        for _, method in ipairs { "size", "slots", "roots", "move", "free" } do
          counter[method] = function(_, obj, ...)
            local results = mem[method](mem, obj, ...)
            if method == "move" then
              local _, owners = core.words(vm, 1, size)
              for _, owner in ipairs(owners) do
                local cost = owner == owners[...] and 1 or 0
                reads, writes = reads + cost, writes + cost
              end
            end
            reads = reads + ((method == "size" or method == "slots") and 1 or 0)
            return results
          end
        end
        return support.collector(name)(
          setmetatable(counter, {
            __index = function(_, address)
              reads = reads + 1
              return mem[address]
            end,
            __newindex = function(_, address, value)
              writes, mem[address] = writes + 1, value
            end,
          }),
          size
        )
      end, words)
      run_program(vm, 7, function() end)
      assert.same({ reads, writes }, { vm:stats().reads, vm:stats().writes })
      assert.is_true(reads > 0 and writes > 0)
    end)

    it("logs enough to replay every word", function()
      local vm <close>, mem = support.open(name, words)
      local replayed = core.words(vm, 1, words)
      core.watch(vm, function() end)
      run_program(vm, 8, function()
        local events, complete = core.mem_events(vm)
        assert.is_true(complete)
        for _, event in ipairs(events) do
          local address = event.address
          if event.type == "write" or event.type == "store" then
            replayed[address] = event.value
          elseif event.type == "move" then
            table.move(replayed, address, address + event.count - 1, event.value)
          elseif event.type == "place" then
            for word = address + 1, address + event.count - 1 do
              replayed[word] = 0
            end
          elseif event.type == "read" then
            assert(event.value == (replayed[address] or 0) and event.line, "a read is wrong")
          end
        end
        assert.same(core.words(vm, 1, words), table.move(replayed, 1, words, 1, {}))
        for _, root in ipairs(core.root_words(vm)) do
          assert.same({ root.value, root.value }, { replayed[root.address], mem[root.address] })
        end
      end)
    end)

    -- The ids in the slots of each reachable object.
    local function graph_of(vm)
      local graph = {}
      for object in vm:objects() do
        if vm:is_reachable(object) then
          local slots = { bytes = vm:bytes(object) }
          for slot = 1, vm:slots(object) do
            local child = vm:get(object, slot)
            slots[slot] = child and vm:id(child) or 0
          end
          graph[vm:id(object)] = slots
        end
      end
      return graph
    end

    it("runs build, churn, replay, load and capture as a built-in collector does", function()
      local trace = files.temp(
        "small.trace",
        "a T1 O1 S24 N2\n+ T1 O1\na T1 O2 S40 N1\nw T1 P1 #0 O2\na T1 O3 S8 N0\n"
          .. "c T1 C1 F1 O3\nw T1 P2 #0 O1\nc T1 C1 F1 O2\n- T1 O1\n"
      )
      local snapshot = files.temp(
        "small.heapsnapshot",
        '{"snapshot":{"meta":{"node_fields":["type","name","id","self_size","edge_count"],'
          .. '"node_types":[["object"]],"edge_fields":["type","name_or_index","to_node"],'
          .. '"edge_types":[["property"]]},"node_count":3,"edge_count":2},'
          .. '"nodes":[0,0,1,16,1,0,0,3,40,1,0,0,5,8,0],"edges":[0,0,5,0,0,0],"strings":["a"]}'
      )
      local value = { "text", { 1, 2 } }
      value[3] = value
      local function run(vm)
        for _, shape in ipairs { "list", "tree", "shuffled", "random" } do
          vm:churn(150)
          vm:build(shape, 12)
        end
        vm:build("list", 1)
        vm:replay(trace)
        vm:load(snapshot)
        vm:capture(value)
        vm:collect()
        return graph_of(vm), vm:stats().allocated
      end
      local vm <close> = support.open(name, name == "cheney" and 520 or 340)
      local built_in <close> = gcsim.new()
      assert.same({ run(built_in) }, { run(vm) })
    end)
  end)
end

describe("Cheney's collector in Lua", function()
  it("puts objects in the order of the built-in one", function()
    local function order(vm)
      vm:set_root("a", vm:build("random", 40))
      vm:build("shuffled", 30)
      vm:collect()
      local ids, addresses = {}, {}
      for object in vm:objects() do
        table.insert(ids, vm:id(object))
        addresses[vm:id(object)] = vm:address(object)
      end
      table.sort(ids, function(a, b)
        return addresses[a] < addresses[b]
      end)
      return ids
    end
    assert.same(order(gcsim.new { collector = "copying" }), order((support.open("cheney", 600))))
  end)
end)
