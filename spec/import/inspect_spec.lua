local core = require "gcsim.core"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local snapshots = require "spec.import.snapshots"
local traces = require "spec.import.traces"

local SAMPLE = snapshots.text(snapshots.sample)
local TRACE = "a T1 O5 S8 N1\n+ T1 O5\na T1 O6 S16 N0\nw T1 P5 #0 O6\na T1 O7 S32 N0\n"

local function saved(text)
  return files.temp("a.heapsnapshot", text)
end

describe("the dominator tree", function()
  it("agrees with taking each node away in turn", function()
    math.randomseed(1)
    for _ = 1, 150 do
      local nodes = snapshots.random(math.random(60))
      local vm <close> = gcsim.new()
      vm:load(saved(snapshots.text(nodes)))
      local count, bytes, depths = snapshots.reach(nodes)
      local survey = core.survey(vm, #nodes)
      assert.same({ count, bytes, count }, { survey.objects, survey.bytes, #survey.retainers })
      local sorted, previous = {}, math.huge
      for index, retainer in ipairs(survey.retainers) do
        local node = vm:id(retainer.object)
        local left, bytes_left = snapshots.reach(nodes, { without = node })
        assert.same({ count - left, bytes - bytes_left }, { retainer.objects, retainer.bytes })
        assert.is_true(retainer.bytes <= previous)
        sorted[index], previous = depths[node], retainer.bytes
      end
      table.sort(sorted)
      assert.same(
        { sorted[(count + 1) // 2], sorted[count] },
        { survey.depth_median, survey.depth_max }
      )
      assert.same({ table.unpack(survey.retainers, 1, 3) }, core.survey(vm, 3).retainers)
    end
  end)

  it("agrees with vm:retained under many roots", function()
    math.randomseed(2)
    local vm <close> = gcsim.new()
    vm:replay(files.temp("a.trace", (traces.random(600))))
    vm:build("random", 300)
    vm:push_pair(1, vm:build("shuffled", 100))
    local retainers = core.survey(vm, 1000).retainers
    assert.equal(vm:collect().live, #retainers)
    for _, retainer in ipairs(retainers) do
      assert.same({ vm:retained(retainer.object) }, { retainer.objects, retainer.bytes })
    end
  end)

  it("needs no recursion, and little time, for a long list with links back #long", function()
    local run = process.lua(
      [[local vm = require("gcsim").new()
      local head = vm:build("list", 500000)
      local last, pair = head, vm:get(head, "right")
      while pair do
        vm:set(pair, "left", math.random(2) == 1 and last or vm:get(head, "right"))
        last, pair = pair, vm:get(pair, "right")
      end
      local survey = require("gcsim.core").survey(vm, 2)
      print(survey.depth_max, survey.retainers[2].objects)]],
      { ulimit = { s = 256 } }
    )
    assert.equal("499999\t499999\n", run.stdout)
  end)
end)

describe("the totals by label", function()
  -- All that the loss of one node or another of this name would free.
  local function expected_total(nodes, name, reached)
    local total = { label = name, count = 0, bytes = 0, retained_objects = 0, retained_bytes = 0 }
    local lost = {}
    for index in pairs(reached) do
      if nodes[index].name == name then
        total.count, total.bytes = total.count + 1, total.bytes + nodes[index].size
        local _, _, left = snapshots.reach(nodes, { without = index })
        for other in pairs(reached) do
          lost[other] = lost[other] or not left[other] or nil
        end
      end
    end
    for index in pairs(lost) do
      total.retained_objects = total.retained_objects + 1
      total.retained_bytes = total.retained_bytes + nodes[index].size
    end
    return total
  end

  it("agree with taking each node away in turn", function()
    math.randomseed(3)
    for _ = 1, 40 do
      local nodes = snapshots.random(math.random(40))
      for _, node in ipairs(nodes) do
        node.name = "label " .. math.random(5)
      end
      local vm <close> = gcsim.new()
      vm:load(saved(snapshots.text(nodes)))
      local left, _, reached = snapshots.reach(nodes)
      local totals, count = core.census(vm, 5)
      assert.equal(count, #totals)
      for index, total in ipairs(totals) do
        assert.same(expected_total(nodes, total.label, reached), total)
        assert.is_true(index == 1 or total.retained_bytes <= totals[index - 1].retained_bytes)
        left = left - total.count
      end
      assert.equal(0, left)
    end
  end)
end)

describe("gcsim inspect", function()
  local function inspect(text, ...)
    return process.gcsim({ "inspect", "-", ... }, { stdin = text })
  end

  it("shows totals, depth, fan-out and the largest retainers", function()
    assert.equal(
      [[
standard input: 5 objects
  reachable   4 objects, 1.13 kB (1,132 bytes)
  garbage     1 object
  references  5
  leaves      1
  depth       median 1, at most 2
  fan-out     mean 1.2, at most 2 (id 1, (synthetic))

The largest retainers, and what each alone keeps alive:
retains  share  objects  id  label        chain
1.13 kB   100%        4   1  (synthetic)  (root)
1.00 kB    88%        1   7  Shared       (root) > [7]
  132 B    12%        2   3  Map          (root) > cache

Add --why ID to see the objects along a chain.
]],
      inspect(SAMPLE, "--top", "3").stdout
    )
  end)

  it("explains one object", function()
    local text = inspect(SAMPLE, "--why", "@4000000001").stdout
    assert.matches("keeps alive 1 object, 100 B", text)
    assert.matches("1  cache +3  Map\n +2  a +4000000001  Entry\n$", text)
    assert.matches("No root leads to it", inspect(SAMPLE, "--why", "9").stdout)
    assert.matches("No root leads", inspect(SAMPLE, "--why", "3", "--param", "cut=cache").stdout)
  end)

  it("lists every holder but garbage", function()
    local function holders(text, id)
      return dkjson.decode(inspect(text, "--why", id, "--format", "json").stdout).holders
    end
    assert.same(
      { { id = 1, label = "(synthetic)", via = "[7]" }, { id = 3, label = "Map", via = "cache" } },
      holders(SAMPLE, "7")
    )
    assert.same({ { via = "(thread T1)" } }, holders(TRACE, "5"))
    local from_garbage = snapshots.text { {}, { edges = { { "property", "up", 1 } } } }
    assert.same({ { via = "(root)" } }, holders(from_garbage, "1"))
    assert.matches(
      "held by 2 references:\nid  label +via\n 1  %(synthetic%)  %[7%]\n 3  Map +cache\n",
      inspect(SAMPLE, "--why", "7").stdout
    )
  end)

  it("finds by label a leak whose objects have two holders each", function()
    local roots = { { "property", "a", 2 }, { "property", "b", 3 } }
    local nodes, edges = { { name = "App", edges = roots } }, {}
    nodes[2], nodes[3] = { name = "List", edges = edges }, { name = "List", edges = edges }
    for index = 4, 303 do
      nodes[index], edges[index - 3] = { name = "Leak", size = 100 }, { "element", index, index }
    end
    local text = snapshots.text(nodes)
    assert.matches(
      "\n30.0 kB +100%% +300  30.0 kB  Leak\n\n1 more label left out",
      inspect(text, "--by", "label", "--top", "2").stdout
    )
    assert.equal(
      "label,count,bytes,retained_objects,retained_bytes\n"
        .. "App,1,16,303,30048\nLeak,300,30000,300,30000\nList,2,32,2,32\n",
      inspect(text, "--by", "label", "--format", "csv").stdout
    )
  end)

  it("adds up a trace by class", function()
    local csv = inspect(TRACE:gsub("N1", "N1 C3"), "--by", "label", "--format", "csv").stdout
    assert.matches("\nC3,1,8,2,24\n(no class),1,16,1,16\n", csv, nil, true)
  end)

  it("shows a step for an edge without a name", function()
    local text = snapshots.text { { edges = { { "internal", "", 2 } } }, {} }
    assert.matches("%(root%) > #0\n", inspect(text).stdout)
  end)

  it("leaves out the middle of a long chain", function()
    local nodes = {}
    for index = 1, 100 do
      nodes[index] = { id = index, edges = { { "property", "next", index % 100 + 1 } } }
    end
    local text = inspect(snapshots.text(nodes), "--why", "100").stdout
    assert.matches("19  next +20  Object\n +… 60 more …\n +80  next +81  Object", text)
    local csv = inspect(snapshots.text(nodes), "--why", "100", "--format", "csv").stdout
    assert.matches(
      ",99,%(root%) > next > next > next > … 93 more … > next > next > next\n",
      csv
    )
  end)

  it("writes JSON, for a trace too", function()
    local found = dkjson.decode(inspect(TRACE, "--format", "json").stdout)
    assert.same({ 3, 2, 24 }, { found.objects, found.live, found.live_bytes })
    assert.same({
      id = 6,
      label = "O6",
      bytes = 16,
      retained_objects = 1,
      retained_bytes = 16,
      depth = 1,
      chain = {
        { id = 5, label = "O5", depth = 0, via = "(thread T1)" },
        { id = 6, label = "O6", depth = 1, via = "#0" },
      },
    }, found.retainers[2])
    assert.matches("reachable  0 objects", inspect("a T1 O1 S8 N0\n").stdout)
  end)

  it("keeps labels as text", function()
    local text = snapshots.text { { name = '=1+1,"\27[31m\n' } }
    assert.matches('\n1,"\'=1+1,""', inspect(text, "--format", "csv").stdout, nil, true)
    assert.not_matches("\27", inspect(text).stdout)
  end)

  it("exits with 1 for bad input and 2 for wrong usage", function()
    for _, case in ipairs {
      { 1, "standard input: byte 99: the file is cut short", SAMPLE:sub(1, 99) },
      { 1, "neither a heap snapshot nor a trace", "return 1" },
      { 1, "has no object 2", SAMPLE, "--why", "2" },
      { 2, "--why takes an object's id", SAMPLE, "--why", "Map" },
      { 2, "--top takes an integer", SAMPLE, "--top", "1.5" },
      { 2, "give one of them", SAMPLE, "--why", "1", "--by", "label" },
      { 2, "only cut=NAME", SAMPLE, "--param", "n=1" },
      { 2, "is a trace", TRACE, "--param", "cut=a" },
    } do
      local run = inspect(table.unpack(case, 3))
      assert.same({ case[1], "" }, { run.status, run.stdout })
      assert.matches(case[2], run.stderr, nil, true)
    end
  end)
end)

describe("gcsim run and compare", function()
  -- The survivors in each result.
  local function survivors(line, stdin)
    local found = {}
    for json in process.run(line .. " --format json", { stdin = stdin }).stdout:gmatch("[^\n]+") do
      local result = dkjson.decode(json)
      found[#found + 1] = result.error or { result.stats.objects, result.stats.bytes }
    end
    return found
  end

  it("load a file, whatever the case of its extension, and collect once", function()
    local path = files.temp("A.HEAPSNAPSHOT", SAMPLE)
    assert.same({ { 4, 1132 } }, survivors("gcsim run " .. path))
    assert.same({ { 2, 1000 } }, survivors("gcsim run --param cut=cache " .. path))
    assert.same(
      { { 2, 24 } },
      survivors("gcsim run --stress true " .. files.temp("A.TRACE", TRACE))
    )
  end)

  it("start every run from the same heap when the input is a pipe", function()
    local line = "cat | gcsim compare - --strategy stack,queue --repeat 2"
    assert.same({ { 4, 1132 }, { 4, 1132 } }, survivors(line, SAMPLE))
    assert.same({ { 2, 24 }, { 2, 24 } }, survivors(line, TRACE))
  end)

  it("take sizes in bytes", function()
    local found = survivors("gcsim compare - --unit bytes --max-heap 11kB,11KiB", SAMPLE)
    assert.matches("out of memory", found[1])
    assert.same({ 4, 1132 }, found[2])
  end)
end)
