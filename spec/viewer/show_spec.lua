local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"

-- Runs `gcsim show` in a folder that holds these files, and adds the page to the outcome.
local function show(words, contents)
  local folder = files.folder()
  for name, content in pairs(contents or {}) do
    files.write(folder .. "/" .. name, content)
  end
  local outcome = process.run("gcsim show --html out.html " .. words, { cwd = folder })
  outcome.page = files.exists(folder .. "/out.html") and files.read(folder .. "/out.html") or nil
  return outcome
end

describe("gcsim show", function()
  it("writes a small page, the same each time", function()
    local outcome = show("tour --strategy stack,reversal")
    assert.same({ 0, "" }, { outcome.status, outcome.stderr })
    assert.is_true(#outcome.page < 100000)
    assert.equal(outcome.page, show("tour --strategy stack,reversal").page)
  end)

  it("stores changes, and not frames, for its largest heap #long", function()
    local outcome = show("shapes --param n=500 --param shape=random")
    assert.equal(0, outcome.status)
    assert.is_true(#outcome.page < 1000000)
  end)

  it("shows a trace", function()
    local trace = "a T0 O1 S16 N1 C1\n+ T0 O1\na T0 O2 S16 N0 C1\n"
    local outcome = show("in.trace", { ["in.trace"] = trace })
    assert.same({ 0, "" }, { outcome.status, outcome.stderr })
    assert.matches("Sweeps", outcome.page)
  end)

  it("writes the page up to an error, and exits 1", function()
    local marker = "return function(heap) for root in heap:roots() do heap:mark(root) end end"
    for words, message in pairs {
      ["tour --strategy stack,lazy.lua"] = "unmarked, but it is reachable",
      ["tour --strategy recursive --max-depth 2"] = "max_depth",
      ["tour --max-heap 4"] = "out of memory",
    } do
      local outcome = show(words, { ["lazy.lua"] = marker })
      assert.equal(1, outcome.status)
      assert.matches(message, outcome.stderr)
      assert.matches(message, outcome.page)
    end
  end)

  for body, fault in pairs {
    ["vm:churn(1e9)"] = "500 objects",
    ["pcall(vm.churn, vm, 1e9)"] = "500 objects",
    ["vm:build('tree', 1e8)"] = "500 objects",
    ["while true do vm:push_int(1) vm:pop() end"] = "500 objects",
    ["vm:push_record(1e8)"] = "2,000 slots",
    ["while true do vm:push(nil) end"] = "1,000 roots",
    ["while true do vm:push(nil) vm:pop() end"] = "3,000 calls",
    ["vm:build('list', 100) while true do vm:collect() end"] = "20,000 steps",
  } do
    it("refuses " .. body .. " #long", function()
      local outcome = show("big.lua", { ["big.lua"] = ("return function(vm) %s end"):format(body) })
      assert.same({ 1 }, { outcome.status, outcome.page })
      assert.matches(
        "^gcsim: big.lua is too large to show: .* " .. fault .. ".*%-%-param",
        outcome.stderr
      )
    end)
  end

  for name, marker in pairs {
    ["recurses for ever"] = [[
      local function visit(o) heap:mark(o) for c in heap:children(o) do visit(c) end end
      visit(heap:roots()())]],
    ["reads for ever"] = "while true do heap:get(heap:roots()(), 1) end",
    ["does nothing for ever #long"] = "heap:mark(heap:roots()()) while true do end",
  } do
    it("shows the first rounds of a marker that " .. name, function()
      local source = ("return function(heap)\n%s end"):format(marker)
      local outcome = show("tour --strategy loop.lua --format text", { ["loop.lua"] = source })
      assert.equal(1, outcome.status)
      assert.matches("loop.lua:2: the marker was stopped: .*loop for ever", outcome.stderr)
      assert.matches("seems to loop for ever", outcome.page)
      assert.matches("starts white.* #11 ‘top’.*stops with an error", outcome.stdout)
      assert.is_true(#outcome.stdout < 50000)
    end)
  end

  it("shows binary-trees, at a depth that fits", function()
    assert.same(
      { 0, 0 },
      { show("binary-trees").status, show("binary-trees --param depth=3").status }
    )
  end)

  describe("writes an answer key", function()
    local scenario = [[
      return function(vm)
        vm:churn(1)
        vm:set_root("main", vm:push_pair(2, 3))
        vm:pop()
        print("from the scenario")
        vm:collect()
      end]]

    local function key(flags)
      local outcome =
        process.run(("gcsim show %s %s"):format(files.temp("key.lua", scenario), flags))
      assert.same({ 0, "from the scenario\n" }, { outcome.status, outcome.stderr })
      return outcome.stdout
    end

    it("as text", function()
      local text = key("--collector copying --format text")
      assert.matches("\nvm:collect%(%)  %S*key.lua:6\n", text)
      assert.matches(
        "Copies #2, which the left slot of #4 points to[^\n]*\n"
          .. " +queue: #2\n +white: #1 #3\n +grey: #2 #4\n"
          .. " +space 1: #1=8 #3=24\n +space 2: #4=8 #2=16\n",
        text
      )
    end)

    it("with the addresses that a collector in Lua sees", function()
      local text =
        key("--collector spec/mirror/collectors/cheney.lua --heap-size 512 --format text")
      assert.matches("Moves #4 from (%d+) to 33[^\n]*\n +words: #1=1 [^\n]* #4=33\n", text)
    end)

    it("as JSON, with the whole state in each step", function()
      local rows = {}
      for line in key("--collector refcount --format json"):gmatch("[^\n]+") do
        table.insert(rows, (dkjson.decode(line)))
        assert.equal(#rows - 1, rows[#rows].step)
      end
      assert.same({
        configuration = "refcount · stack",
        step = #rows - 1,
        call = "The scenario has ended.",
        lines = {},
        text = "The scenario ends with 3 objects in the heap.",
        worklist = {},
        colours = { ["2"] = "white", ["3"] = "white", ["4"] = "white" },
        counts = { ["2"] = 1, ["3"] = 1, ["4"] = 1 },
        addresses = { ["2"] = 16, ["3"] = 24, ["4"] = 32 },
      }, rows[#rows])
    end)
  end)

  it("refuses gcbench at its full size", function()
    assert.matches("gcbench is too large to show", show("gcbench --param depth=16").stderr)
  end)

  it("says when there is no collection to watch", function()
    local outcome = show("calm.lua", { ["calm.lua"] = "return function(vm) vm:push_int(1) end" })
    assert.equal(0, outcome.status)
    assert.matches("no collection ran", outcome.stderr)
  end)

  it("refuses wrong usage", function()
    assert.equal(2, show("tour --threshold 1,2,3,4,5").status)
    assert.equal(2, show("tour --collector copying --strategy stack").status)
    assert.equal(2, process.gcsim({ "show", "tour" }).status)
    local path = files.temp("mine.lua", "return function() end")
    assert.equal(2, process.gcsim({ "show", path, "--html", path }).status)
    assert.equal("return function() end", files.read(path))
  end)
end)
