local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local support = require "spec.viewer.support"

local function count(source, pattern)
  return select(2, source:gsub(pattern, ""))
end

local function assert_raises(f, pattern)
  assert.matches("^[^:]*dot_spec.lua:%d+: [^:]*" .. pattern, select(2, pcall(f)))
end

describe("vm:dot", function()
  it("tells roots, labels, weak slots and garbage apart", function()
    local vm <close> = gcsim.new()
    local pair = vm:push_pair(1, nil)
    vm:set_label(pair, "cache")
    vm:set_root("main", pair)
    vm:push_int(2)
    vm:push_weak(vm:pop())
    local source = vm:dot()
    for _, line in ipairs {
      'o1 [label="int #1 = 1"];',
      'o2 [label="pair #2\\ncache"];',
      'o3 [label="int #3 = 2\\n(garbage)", style="rounded,dashed"',
      'r1 [label="main"',
      "r1 -> o2",
      'r2 [label="stack[1]"',
      "r2 -> o4",
      'o2 -> o1 [label=" left"];',
      'o4 -> o3 [label=" weak", style=dotted];',
    } do
      assert.matches(line, source, 1, true)
    end
  end)

  it("draws a neighbourhood of a heap that is too large to draw whole", function()
    local vm <close> = gcsim.new()
    local root = vm:build("tree", 200000)
    for depth = 0, 3 do
      local source = vm:dot(root, depth)
      assert.equal(2 ^ (depth + 1) - 1, count(source, "\n  o%d+ %["))
      assert.equal(2 ^ depth, count(source, "…"))
    end
    assert.equal(vm:dot(root, 2), vm:dot(root))
    assert_raises(function()
      vm:dot()
    end, "vm:dot%(obj, depth%)")
    assert_raises(function()
      vm:dot(root, math.huge)
    end, "smaller depth")
    assert.equal(0, count(vm:dot(vm:get(root, 1)), "garbage"))
    assert.equal(7, count(vm:dot(vm:pop()), "garbage"))
  end)

  it("does not disturb a cycle", function()
    local vm <close> = gcsim.new { collector = "incremental", step = 1 }
    local target = vm:push_int(1)
    vm:push_weak(vm:pop())
    vm:step()
    vm:dot()
    repeat
    until select(2, vm:step())
    assert.is_false(vm:is_alive(target))
  end)

  it("calls nothing garbage while a marker has reversed the way to it", function()
    local drawings, vm = {}, gcsim.new()
    local _ <close> = vm
    vm:build("list", 3)
    vm:set_strategy(function(heap)
      local head = heap:roots()()
      local left, right = heap:get(head, 1), heap:get(head, 2)
      heap:set(head, 1, nil)
      heap:set(head, 2, nil)
      table.insert(drawings, vm:dot())
      heap:set(head, 1, left)
      heap:set(head, 2, right)
      support.recursive_marker(heap)
    end)
    vm:collect()
    assert.same({ 3, 0 }, { count(drawings[1], "pair #"), count(drawings[1], "garbage") })
  end)

  it("blames the caller for a wrong argument", function()
    local vm <close> = gcsim.new()
    local freed = vm:push_int(1)
    vm:pop()
    vm:collect()
    local kept = vm:push_int(2)
    for _, case in ipairs {
      { "freed", freed },
      { "depth", kept, -1 },
      { "depth", kept, 1.5 },
      { "depth", kept, 0 / 0 },
      { "depth", kept, "2" },
      { "nil", nil, 1 },
    } do
      assert_raises(function()
        vm:dot(case[2], case[3])
      end, case[1])
    end
    vm:close()
    assert_raises(function()
      vm:dot()
    end, "closed")
  end)

  it("is there for a scenario that the command runs", function()
    local scenario = files.temp("draw.lua", "return function(vm) print(vm:dot()) end")
    assert.matches("^digraph", process.gcsim({ "run", scenario }).stdout)
  end)

  local with_graphviz = process.has("dot") and it or pending
  with_graphviz("keeps labels and names as text, as Graphviz draws them", function()
    local vm <close> = gcsim.new()
    local texts =
      { "</script><b>", '"\\', "=1+1", "\\N\\n &amp; {a|b}", '"]; x [label="', "é ☃" }
    for _, text in ipairs(texts) do
      vm:set_label(vm:push_record(0), text)
      vm:set_root(text, vm:pop())
    end
    vm:set_label(vm:push_record(0), "\0\xff\r\n" .. ("long"):rep(10000))
    local outcome = process.run({ "dot", "-Tjson" }, { stdin = vm:dot() })
    assert.same({ 0, "" }, { outcome.status, outcome.stderr })
    local nodes, drawn = dkjson.decode(outcome.stdout).objects, {}
    for _, node in ipairs(nodes) do
      for _, operation in ipairs(node._ldraw_) do
        drawn[operation.text or ""] = (drawn[operation.text or ""] or 0) + 1
      end
    end
    assert.equal(2 * #texts + 2, #nodes)
    for _, text in ipairs(texts) do
      assert.equal(2, drawn[text], text)
    end
  end)

  with_graphviz("gives Graphviz no character that XML forbids", function()
    local vm <close> = gcsim.new()
    local text = "a\u{FFFF}\u{FFFE}\u{D800}\u{110000}\1\27z"
    vm:set_label(vm:push_record(0), text)
    vm:set_root(text, vm:pop())
    local svg = process.run({ "dot", "-Tsvg" }, { stdin = vm:dot() }).stdout
    assert.equal(2, count(svg, ">a[^<]*z</text>"))
    for _, code in utf8.codes(svg) do -- which refuses surrogates, and what is beyond Unicode
      assert.is_true(code == 10 or code >= 32 and code ~= 0xFFFE and code ~= 0xFFFF)
    end
  end)
end)
