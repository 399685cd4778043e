local core = require "gcsim.core"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local snapshots = require "spec.import.snapshots"
local tables = require "gcsim.tables"

local SCENARIOS = {
  ["small.lua"] = [[return {
    params = { n = 1000, rate = 0.5, name = "x", loud = false, sizes = { 1 } },
    run = function(vm, params)
      vm:build("list", 50)
      vm:churn(params.n)
      vm:collect()
    end,
  }]],
  ["bare.lua"] = "return function(vm, params) vm:churn(params.n or math.random(1000000)) end",
  ["noisy.lua"] = [[print("one")
    return function() print("two") io.write("three\n") io.stdout:write("four\n") end]],
  ["leaky.lua"] = "return function(vm, params) for i = 1, params.n do vm:push_int(i) end end",
  ["syntax.lua"] = "return function(vm)\n  vm:push_int(1\nend",
  ["raises.lua"] = "return function(vm)\n  vm:pop()\nend",
  ["closes.lua"] = "return function(vm) vm:close() end",
  ["table.lua"] = "return function() error {} end",
  ["options.lua"] = "return { options = { treshold = 5 }, run = function() end }",
  ["mine.lua"] = [[return function(heap)
    local function visit(obj)
      if heap:mark(obj) then
        for child in heap:children(obj) do visit(child) end
      end
    end
    for root in heap:roots() do visit(root) end
  end]],
  ["waits.lua"] = "return function() os.execute 'sleep 0.005' end",
  ["flat.trace"] = "a T1 O1 S16 N0\n+ T1 O1\na T1 O2 S16 N0\n+ T1 O2\n",
  ["linked.trace"] = "a T1 O1 S16 N1\n+ T1 O1\na T1 O2 S16 N0\nw T1 P1 #0 O2\n",
  ["lazy.lua"] = "return function() end",
  ["nothing.lua"] = "",
}

local folder = files.folder()
for name, source in pairs(SCENARIOS) do
  files.write(folder .. "/" .. name, source)
end

files.write(folder .. "/app.heapsnapshot", snapshots.text(snapshots.sample))

local function command(arguments, status)
  local run = process.run("gcsim " .. arguments, { cwd = folder })
  assert.equal(status or 0, run.status, run.stderr)
  assert.not_matches("traceback", run.stderr)
  assert.not_matches("gcsim/[%w_/]+%.lua:", run.stderr)
  return run
end

local function lines_of(text)
  local lines = {}
  for line in text:gmatch("(.-)\n") do
    lines[#lines + 1] = line
  end
  return lines
end

local function decode(text)
  return tables.map(lines_of(text), function(line)
    local value, after = dkjson.decode(line)
    assert.equal(#line + 1, after)
    return value
  end)
end

local function results(arguments)
  return decode(command(arguments .. " --format json").stdout)
end

local function assert_fits(text)
  for _, line in ipairs(lines_of(text)) do
    assert.is_true(utf8.len(line) <= 100, line)
  end
end

describe("gcsim", function()
  it("has a version and help", function()
    assert.equal("gcsim " .. gcsim.version .. "\n", command("--version").stdout)
    assert.matches("compare.*list.*run", command("--help").stdout)
    assert_fits(command("compare --help").stdout)
  end)

  it("has a flag for every option", function()
    local vm <close> = gcsim.new {}
    local help = command("run --help").stdout
    for name in pairs(core.options(vm)) do
      assert.matches("--" .. name:gsub("_", "-") .. " ", help, 1, true)
    end
  end)

  it("runs from a checkout that is not on the search path", function()
    local function elsewhere(search_path)
      return (search_path:gsub("%./lua/[^;]*;", ""))
    end
    local env = { LUA_PATH_5_4 = elsewhere(package.path), LUA_CPATH_5_4 = elsewhere(package.cpath) }
    local run = process.gcsim({ "run", "article" }, { cwd = folder, env = env, plain = true })
    assert.equal(0, run.status, run.stderr)
  end)

  it("lists what there is", function()
    local listing = command("list").stdout
    assert_fits((listing:gsub("[^\n]*\n$", ""))) -- the last line is a path, of any length
    for _, names in ipairs { gcsim.strategies(), gcsim.collectors(), { "gcbench", "interval" } } do
      for _, name in ipairs(names) do
        assert.matches("\n  " .. name .. "  ", listing, 1, true)
      end
    end
    local first = results("list")[1]
    assert.same({ "scenario", "article", 500 }, { first.kind, first.name, first.params.live })
  end)

  for arguments, pattern in pairs {
    [""] = "command is required",
    ["rnu"] = "rnu.*run",
    ["run"] = "missing argument",
    ["run shape"] = "shape.*shapes",
    ["run small.lua --treshold 5"] = "treshold.*threshold",
    ["run small.lua --threshold many"] = "threshold takes a number.*many",
    ["run small.lua --threshold -1"] = "threshold.* 0",
    ["run small.lua --threshold 1.5"] = "threshold",
    ["run small.lua --threshold 1k,2k"] = "one value.*compare",
    ["run small.lua --threshold 64MB"] = "%-%-unit bytes",
    ["run small.lua --nursery 64MB --unit bytes"] = "plain number",
    ["run small.lua --heap-size big"] = "a size or a multiple.*big",
    ["run small.lua --heap-size 0x"] = "multiple.*0x",
    ["run small.lua --heap-size 1.5"] = "heap_size",
    ["run small.lua --collector all"] = "one value",
    ["run small.lua --collector mine.lua"] = "needs a heap_size",
    ["run small.lua --strategy stak"] = "stak.*stack",
    ["run small.lua --collector copying --strategy stack"] = "queue",
    ["run small.lua --stress=maybe"] = "true or false",
    ["run small.lua --format xml"] = "json",
    ["run small.lua --seed 1.5"] = "seed must be an integer",
    ["run small.lua --param m=5"] = "'m'.*loud, n, name, rate, sizes",
    ["run small.lua --param n=1 --param n=2"] = "n is given twice",
    ["run small.lua --param n"] = "NAME=VALUE",
    ["run small.lua --param n=few"] = "n takes a number",
    ["run small.lua --param sizes=1"] = "sizes is a table",
    ["compare small.lua --threshold 10,000"] = "commas separate values",
    ["compare small.lua --threshold 1k,"] = "takes a number",
    ["compare small.lua --growth 2,1"] = "growth",
    ["compare small.lua --repeat 0"] = "from 1 to 1000",
    ["compare small.lua --collector copying --strategy stack,mine.lua"] = "nothing is left",
  } do
    it("exits with 2 for: " .. arguments, function()
      local run = command(arguments, 2)
      assert.matches("^gcsim: .*" .. pattern, run.stderr)
      assert.equal("", run.stdout)
    end)
  end

  for arguments, pattern in pairs {
    ["run absent.lua"] = "cannot open absent.lua",
    ["run syntax.lua"] = "syntax.lua:3:",
    ["run raises.lua --format table"] = "raises.lua:2: .*stack",
    ["run closes.lua"] = "closes.lua .*closed",
    ["run table.lua"] = "a table value",
    ["run options.lua"] = "options.lua: .*treshold",
    ["run nothing.lua"] = "nothing.lua returns nil",
    ["run -"] = "standard input is empty",
    ["run small.lua --max-heap 10"] = "small.lua:4: out of memory",
    ["run small.lua --strategy syntax.lua"] = "syntax.lua:3:",
    ["run small.lua --strategy small.lua"] = "small.lua returns table",
    ["run small.lua --strategy lazy.lua"] = "reachable",
    ["run app.heapsnapshot --strategy recursive --max-depth 1"] = "app.heapsnapshot: recursive",
    ["run app.heapsnapshot --strategy lazy.lua"] = "app.heapsnapshot: .*reachable",
    ["compare raises.lua"] = "raises.lua:2:",
  } do
    it("exits with 1 and one message for: " .. arguments, function()
      local run = command(arguments, 1)
      assert.matches("^gcsim: [^\n]*" .. pattern, run.stderr)
      assert.equal(1, select(2, run.stderr:gsub("gcsim: ", "")))
      assert.equal("", run.stdout)
    end)
  end
end)

describe("a cut that frees nothing", function()
  -- The sample has garbage of its own. `owner` is a property, but its target stays reachable.
  for _, start in ipairs {
    "run -",
    "compare - --repeat 1",
    "inspect -",
    "inspect - --why 3",
    "show - --html a.html",
  } do
    it("gets a note from " .. start, function()
      local line = start .. " <app.heapsnapshot --param cut="
      assert.matches("^gcsim: note: cutting 'cahce' freed nothing", command(line .. "cahce").stderr)
      assert.matches("cutting 'owner' freed nothing", command(line .. "owner").stderr)
      assert.equal("", command(line .. "cache").stderr)
    end)
  end
end)

describe("a second cut", function()
  it("adds to the first", function()
    local function cutting(params)
      return results("run app.heapsnapshot " .. params)[1]
    end
    local both = cutting("--param cut=cache --param cut=absent")
    assert.same({ "cache", "absent" }, both.params.cut)
    assert.equal(cutting("--param cut=cache").stats.objects, both.stats.objects)
    assert.is_true(both.stats.objects < cutting("").stats.objects)
  end)

  it("gets a note of its own if it is misspelt", function()
    local run = command("run app.heapsnapshot --param cut=cache --param cut=absent")
    assert.matches("cutting 'absent' freed nothing beyond the other cuts", run.stderr)
  end)
end)

describe("gcsim run", function()
  it("shows the figures", function()
    local run = command("run binary-trees --param depth=10 --max-heap 1M")
    assert.matches("^binary%-trees depth=10\n.*max_heap 1,000,000", run.stdout)
    assert.matches("allocated +135,854", run.stdout)
    assert.matches("mark time +[%d.]+ %S+s", run.stdout)
    assert.equal("", run.stderr)
  end)

  it("calls standard input by that name", function()
    assert.matches("^standard input n=5\n", command("run - --param n=5 <bare.lua").stdout)
  end)

  it("passes options on", function()
    local flags =
      "--verify --unit bytes --max_heap 64MiB --threshold=1.5kB --growth 1.5 --stress no"
    local options = results("run " .. flags .. " small.lua")[1].options
    assert.same({ true, "bytes", 64 << 20, 1500, 1.5, false }, {
      options.verify,
      options.unit,
      options.max_heap,
      options.threshold,
      options.growth,
      options.stress,
    })
    assert.is_true(results("run --stress small.lua")[1].options.stress)
  end)

  it("reads a param as the type of its default", function()
    local params = "--param n=2k --param rate=-.25 --param name=10k --param loud=true"
    assert.same(
      { n = 2000, rate = -0.25, name = "10k", loud = true, sizes = { 1 } },
      results("run small.lua " .. params)[1].params
    )
    assert.same(
      { n = 2000, word = "none", flag = false },
      results("run bare.lua --param n=2k --param word=none --param flag=false")[1].params
    )
  end)

  it("takes a seed", function()
    local function allocated(flags)
      return results("run bare.lua " .. flags)[1].stats.allocated
    end
    assert.equal(allocated(""), allocated("--seed 1"))
    assert.not_equal(allocated(""), allocated("--seed 2"))
  end)

  it("saves a command line that gives the same result again", function()
    local first = results([[run small.lua --param "name=it's \$HOME; =1"]])[1]
    assert.equal("it's $HOME; =1", first.params.name)
    local again = decode(process.run(first.command, { cwd = folder }).stdout)[1]
    assert.same({ first.params, first.command }, { again.params, again.command })
  end)

  it("keeps a scenario's printing out of JSON and CSV", function()
    local run = command("run noisy.lua --format json")
    assert.matches(
      '^{"format":1,"scenario":"noisy.lua",.*"params":{},.*"timeline":%[%]',
      run.stdout
    )
    assert.equal(1, #decode(run.stdout))
    assert.equal("one\ntwo\nthree\nfour\n", run.stderr)
    assert.equal(2, #lines_of(command("run noisy.lua --format csv").stdout))
    assert.matches("^one\ntwo\nthree\nfour\nnoisy.lua\n", command("run noisy.lua").stdout)
  end)

  it("notes a stack of more than 100 entries", function()
    assert.equal("", command("run leaky.lua --param n=100").stderr)
    assert.matches("101 entries.*stack.*pop", command("run leaky.lua --param n=101").stderr)
  end)

  it("notes thrashing once, with its remedy #long", function()
    local thrash = "article --param garbage=2k --param live=2k "
    assert.matches("^[^\n]*thrash[^\n]*%-%-policy grow.\n$", command("compare " .. thrash).stderr)
    local full = "--policy grow --max-heap 2002"
    assert.matches("thrash.*%-%-max%-heap", command("run " .. thrash .. full).stderr)
    assert.equal("", command("run " .. thrash .. "--policy grow --stress").stderr)
    assert.equal("", command("run article").stderr)
  end)

  it("notes thrashing while it runs, and stops at an interrupt", function()
    local run = process.run(
      [[mkfifo messages
      sh -c '{ read -r note <messages; echo "$note"; kill -INT $$; } &
        exec gcsim run article --param live=50k --param garbage=1G 2>messages']],
      { cwd = files.folder() }
    )
    assert.matches("thrashing", run.stdout)
    assert.equal(130, run.status)
  end)
end)

describe("gcsim minheap", function()
  local arguments =
    "minheap bare.lua --param n=100 --collector copying,mark-sweep --allocator first-fit,best-fit"

  it("shows each size over the live peak, and a moving collector once", function()
    local run = command(arguments)
    assert_fits(run.stdout)
    assert.matches(
      "/live\ncopying +%- +16 B +1.00× +32 B +2.00× +32 B +2.00×\nmark%-sweep +first",
      run.stdout
    )
    assert.equal("", run.stderr)
  end)

  it("writes a line for each combination", function()
    local saved = results(arguments)
    assert.same({ 4, 16, 32, 32 }, { #saved, saved[2].base, saved[2].minimum, saved[2].safe })
    assert.equal("best-fit", saved[2].options.allocator)
    assert.equal(
      "bare.lua,copying,first-fit,8,16,32,32,16,true,",
      lines_of(command(arguments .. " --format csv").stdout)[2]
    )
  end)
end)

describe("a trace without edges", function()
  for _, start in ipairs { "compare - --repeat 1", "minheap -" } do
    it("gets a note from " .. start, function()
      assert.matches("standard input has no edges", command(start .. " <flat.trace").stderr)
      assert.equal("", command(start .. " <linked.trace").stderr)
    end)
  end
end)

describe("gcsim compare", function()
  it("shows what each size of heap costs, and which are too small", function()
    local run = command(
      "compare small.lua --collector all --allocator first-fit --heap-size 1.5x,4kB --repeat 1"
    )
    assert_fits(run.stdout)
    assert.matches("\ncollector +heap_size +.* collections +moved", run.stdout)
    assert.matches("\ncopying +1.5x +too small: out of memory\ncopying +4.00 kB +%d", run.stdout)
    assert.matches("A heap of 1x is 1,216 B", run.stdout)
    assert.matches("no room for times", run.stdout)
  end)

  it("shows the scenario's triggers where only some heap sizes keep them", function()
    local run = command("compare article --param garbage=5000 --heap-size 2x,1MB --repeat 1")
    assert.matches("\npolicy +threshold +heap_size +max_heap ", run.stdout)
    assert.matches("\nfixed +1,000 +1.00 MB +100,000 ", run.stdout)
  end)

  it("shows every strategy's time and space", function()
    local run = command("compare small.lua")
    assert_fits(run.stdout)
    assert.matches("\nstrategy +mark time +spread +vs best .* scratch", run.stdout)
    for _, name in ipairs(gcsim.strategies()) do
      assert.matches(
        "\n" .. name:gsub("%-", "%%-") .. " +[%d.]+ %S+s +±[%d.]+%% +[~=]?[%d.]+×",
        run.stdout
      )
    end
    assert.equal("", run.stderr)
  end)

  it("shows pauses and the heap for collectors and thresholds", function()
    local lists = "--collector mark-sweep,generational --policy grow,interval --threshold 100,300"
    local run = command("compare small.lua --repeat 1 --strategy stack,prefetch " .. lists)
    assert_fits(run.stdout)
    assert.matches("\ncollector +strategy +policy +threshold +elapsed .*peak heap", run.stdout)
  end)

  it("says when the repeats are too few to tell a difference from noise", function()
    local run = command("compare small.lua --strategy stack,queue --repeat 3")
    assert.matches("noise.*%-%-repeat%s4", run.stdout)
  end)

  it("gives a configuration that fails a row with its reason", function()
    local arguments = "compare small.lua --strategy recursive,stack --max-depth 10"
    assert.matches("\nrecursive +failed: [^\n]*max_depth[^\n]*\nstack ", command(arguments).stdout)
    local saved = results(arguments .. " --repeat 3")
    assert.matches("max_depth", saved[1].error)
    assert.same({ 2, 3 }, { #saved, #saved[2].samples })
  end)

  it("names a strategy by its file, and leaves out what cannot go together", function()
    local arguments = "compare small.lua --strategy queue,mine.lua --collector mark-sweep,copying"
    assert.matches("Left out: copying cannot use mine.lua", command(arguments).stdout)
    assert.matches("left out: copying cannot", command(arguments .. " --format csv").stderr)
    local space = command("compare small.lua --strategy stack,mine.lua").stdout
    assert.matches("\nmine.lua [^\n]* %- +%- ", space)
    local saved = results(arguments)
    assert.same({ 3, "mine.lua" }, { #saved, saved[2].options.strategy })
    assert.equal(saved[1].stats.marked, saved[2].stats.marked)
  end)

  it("takes a list for a switch", function()
    local saved = results("compare small.lua --stress false,true --repeat 1")
    assert.same({ false, true }, { saved[1].options.stress, saved[2].options.stress })
  end)

  it("runs a scenario from a pipe under every configuration", function()
    local run = process.run("cat small.lua | gcsim compare - --format json", { cwd = folder })
    local saved = decode(run.stdout)
    assert.same({ #gcsim.strategies(), 1050 }, { #saved, saved[#saved].stats.allocated })
  end)

  it("writes CSV with the same columns whatever ran", function()
    local arguments = "compare small.lua --param name==1+1 --format csv --max-heap "
    local lines = lines_of(command(arguments .. "10,1k").stdout)
    assert.matches("^scenario,collector,strategy,.*,param.n,.*,mark_ns,.*,error$", lines[1])
    assert.matches("out of memory", lines[2])
    assert.matches(",'=1+1,", lines[3], 1, true)
    assert.equal(select(2, lines[1]:gsub(",", "")), select(2, lines[3]:gsub(",", "")))
    assert.equal(lines[1], lines_of(command(arguments .. "10", 1).stdout)[1])
  end)

  it("names no winner among rows that did the same work", function()
    local arguments = "compare small.lua --collector generational --repeat 1 --nursery "
    assert.matches(
      "=[%d.]+×.*every configuration did the same work",
      command(arguments .. "1M,2M").stdout
    )
    assert.matches(
      "nursery [%d,]+ had the least time in pauses",
      command(arguments .. "10,2M").stdout
    )
  end)

  it("ranks by a counter, in one run and without noise", function()
    local run = command("compare small.lua --policy interval --threshold 10,500 --rank marked")
    assert.matches("\nthreshold +marked +vs best .*threshold 500 had the least marked", run.stdout)
    assert.matches(
      "marked is [%d,]+ in every configuration",
      command("compare small.lua --rank marked").stdout
    )
    assert.matches(
      "no configuration measures reads",
      command("compare small.lua --rank reads").stdout
    )
    assert.matches("not 'marks'.* marked,", command("compare small.lua --rank marks", 2).stderr)
  end)

  it("says when its budget of retries was not enough", function()
    local run = command("compare waits.lua --strategy stack --repeat 2 --retries 3")
    assert.matches("again, 3 in all.*too busy", run.stdout)
    assert.matches(
      "too busy",
      command("compare waits.lua --strategy stack --repeat 2 --format csv").stderr
    )
  end)
end)
