-- Links a copy of the module whose allocations can be refused, and fails each of them in turn.
local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local files = require "spec.support.files"
local process = require "spec.support.process"

describe("when any one request to the system fails, or all from it on,", function()
  if not os.getenv("GCSIM_STARVED") then
    return pending("needs `make test` and a linker with --wrap")
  end

  local function survives(...)
    local result = process.run { "lua5.4", "spec/vm/starve.lua", ... }
    assert.equal(0, result.status, result.stderr)
    assert.is_true(tonumber(result.stdout) > 10)
  end

  for _, strategy in ipairs(core.strategies()) do
    local tag = strategy == "stack" and "" or " #long"
    it("mark-sweep with " .. strategy .. " loses nothing" .. tag, function()
      survives("mark-sweep", strategy, 2000)
    end)
  end

  it("verify loses nothing #long", function()
    survives("mark-sweep", "stack", 200, "verify")
  end)

  for _, collector in ipairs(core.catalog().collectors) do
    it(collector.name .. " loses nothing of a heap large enough to be mapped #long", function()
      survives(collector.name, collector.strategies[1], 33000)
    end)
  end

  for _, placed in ipairs(require("spec.space.support").configurations) do
    it(placed.name .. " loses no block #long", function()
      survives(placed.collector, placed.traits.strategies[1], 200, placed.allocator)
    end)
  end

  for _, parts in ipairs {
    { "immix", "immix" },
    { "sticky-immix", "immix" },
    { "scavenger", "immix" },
    { "scavenger", "copying" },
    { "scavenger", "mark-sweep" },
  } do
    it(("%s over small blocks of %s loses none #long"):format(parts[1], parts[2]), function()
      survives(parts[1], "queue", 200, "first-fit", parts[2])
    end)
  end

  it("parallel loses nothing, even if its threads do not start #threads", function()
    local result = process.lua [[
      local core = require "spec.support.starved"
      local vm = core.new { strategy = "parallel", threads = 3 }
      vm:build("random", 300000)
      core.starve(0, 0)
      vm:collect()
      for first = 1, math.min(16, core.starve(0, 0)) do
        for _, last in ipairs { first, math.maxinteger } do
          core.starve(first, last)
          local ok, message = pcall(vm.collect, vm)
          core.starve(0, 0)
          assert(ok or message:find("out of memory"), message)
          print(vm:count())
        end
      end
      print(vm:collect().marked)
    ]]
    assert.equal(0, result.status, result.stderr)
    assert.matches("^300000\n300000\n", result.stdout)
    assert.equal("", (result.stdout:gsub("300000\n", "")))
  end)
end)

describe("with the address space limited", function()
  local LIMIT = { ulimit = { v = 100000 } }

  it("build collects before it gives up #long", function()
    local source = [[
      local vm = require("gcsim").new { policy = "manual" }
      for _ = 1, 100 do
        vm:build("tree", 1e5)
        vm:pop()
      end
      print(vm:stats().allocated)
    ]]
    local result = process.lua(source, LIMIT)
    assert.equal("10000000\n", result.stdout, result.stderr)
  end)

  it("recursive stops where the C stack cannot grow #long", function()
    if not files.exists("/proc/self") then
      return pending("only Linux enforces the limit")
    end
    local source = [[
      local vm = require("gcsim").new { strategy = "recursive", max_depth = 1e9, policy = "manual" }
      vm:build("list", 3e5)
      local ballast = {}
      pcall(function()
        while true do ballast[#ballast + 1] = ("x"):rep(1e6) end
      end)
      print(pcall(vm.collect, vm))
      vm:set_strategy("stack")
      print(vm:collect().live)
    ]]
    local result = process.lua(source, LIMIT)
    assert.equal(0, result.status, result.stderr)
    assert.matches("^false[^\n]*C stack ran short[^\n]*\n300000\n$", result.stdout)
  end)

  for _, configuration in ipairs(configurations.collectors) do
    it(configuration.name .. " runs out of memory cleanly, and recovers #long", function()
      if not files.exists("/proc/self") then
        return pending("only Linux enforces the limit")
      end
      local source = [[
        local vm = require("gcsim").new { collector = %q, barrier = %q }
        local list = vm:build("list", 1000)
        print(pcall(vm.build, vm, "tree", 1e8))
        print(pcall(vm.push_record, vm, 1e8))
        print(pcall(function()
          while true do vm:build("tree", 1e5) end
        end))
        vm:pop(vm:height() - 1)
        print(vm:peek() == list, vm:collect().live)
      ]]
      local result =
        process.lua(source:format(configuration.collector, configuration.barrier), LIMIT)
      assert.equal(0, result.status, result.stderr)
      assert.matches(("false[^\n]*out of memory[^\n]*\n"):rep(3) .. "true\t1000\n", result.stdout)
    end)
  end
end)

describe("in a container", function()
  -- The child gets a view of the control groups of its own, with the limit in the top one.
  local function limited(limit, source)
    local script = [[mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory &&
      echo "$1" | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes &&
      lua5.4 -e "$2"]]
    return process.run {
      "unshare",
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      script,
      "sh",
      limit,
      source,
    }
  end

  it("the heap stops at three quarters of the container's memory", function()
    if limited("max", "").status ~= 0 then
      return pending("needs Linux's namespaces")
    end
    local source = [[
      local vm = require("gcsim").new()
      print(pcall(vm.build, vm, "list", 2e6))
      vm:build("list", 1e5)
      print(vm:count())
    ]]
    assert.matches("^true.*\n2100000\n$", limited("max", source).stdout)
    assert.matches("^false.*out of memory.*\n100000\n$", limited("40000000", source).stdout)
  end)
end)

describe("resident memory", function()
  -- Runs `source`, and returns the process's peak and final resident memory in bytes.
  local function resident(source)
    if not files.exists("/proc/self/status") then
      return pending("needs /proc")
    end
    local result = process.lua('local gcsim = require "gcsim"\n' .. source .. [[

      io.write(io.open("/proc/self/status"):read("a"))
    ]], { plain = true })
    assert.equal(0, result.status, result.stderr)
    return 1024 * result.stdout:match("VmHWM:%s*(%d+)"),
      1024 * result.stdout:match("VmRSS:%s*(%d+)")
  end

  it("is at most 20 bytes for a pair from build, and goes back when the pairs die #long", function()
    local built = "local vm = gcsim.new() vm:build('tree', 1e7)"
    assert.is_true(select(2, resident(built)) <= 20e7)
    assert.is_true(select(2, resident(built .. " vm:pop() vm:collect() vm:collect()")) <= 20e6)
  end)

  it("goes back from the bitmaps of parallel's workers #long", function()
    local source = "local vm = gcsim.new { strategy = %q, threads = 2 } vm:build('random', 1e7)"
      .. " vm:collect() vm:pop() vm:collect() vm:collect()"
    local _, alone = resident(source:format("adaptive"))
    local _, shared = resident(source:format("parallel"))
    assert.is_true(shared - alone < 3e6, shared - alone)
  end)

  for _, collector in ipairs(core.collectors()) do
    it("shrinks in address space too under " .. collector, function()
      if not files.exists("/proc/self/status") then
        return pending("needs /proc")
      end
      local source = [[
        local vm = require("gcsim").new { collector = %q }
        vm:build("tree", 3e6 + 1000)
        vm:collect()
        vm:pop()
        vm:collect()
        vm:collect()
        local status = io.open("/proc/self/status"):read("a")
        print(vm:collect().scratch_bytes, status:match("VmSize:%%s*(%%d+)"))
      ]]
      local result = process.lua(source:format(collector), { plain = true })
      local scratch_bytes, kilobytes = result.stdout:match("(%d+)\t(%d+)")
      assert.is_true(tonumber(scratch_bytes) < 5000, result.stdout)
      assert.is_true(tonumber(kilobytes) < 25000, result.stdout)
    end)
  end

  for _, collector in ipairs(core.collectors()) do
    it("follows the live heap under " .. collector .. " #long", function()
      local source = "local vm = gcsim.new { collector = %q } vm:churn(2e7)"
        .. " for i = 1, 1e6 do vm:push_int(i) vm:pop() end"
      assert.is_true(resident(source:format(collector)) <= 20e6)
    end)
  end

  it("goes back when refcount frees most of the heap without a collection", function()
    assert.is_true(select(
      2,
      resident [[
      local vm = gcsim.new { collector = "refcount" }
      vm:build("tree", 3e6)
      vm:collect()
      vm:pop()
      vm:churn(1e6)
      assert(vm:stats().collections == 1)
    ]]
    ) <= 20e6)
  end)

  it("does not keep the lists of loops over objects() that ended early", function()
    assert.is_true(resident [[
      local vm = gcsim.new()
      vm:build("tree", 1e5)
      collectgarbage("stop")
      for _ = 1, 100 do
        for _ in vm:objects() do break end
      end
    ]] <= 20e6)
  end)

  for _, mode in ipairs { "incremental", "generational" } do
    it("stays under 200 MB for 100,000 unclosed VMs in Lua's " .. mode .. " mode #long", function()
      local source = "collectgarbage %q for i = 1, 1e5 do gcsim.new():push_pair(i, i) end"
      assert.is_true(resident(source:format(mode)) <= 200e6)
    end)
  end
end)
