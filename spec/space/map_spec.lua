local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local json = require "dkjson"
local process = require "spec.support.process"
local support = require "spec.space.support"
local tables = require "gcsim.tables"

local function totals(map)
  return tables.map({ "live", "garbage", "padding", "reserve" }, function(use)
    return support.sum(map[use])
  end)
end

local function mapped(options)
  local vm = gcsim.new(options)
  core.keep_space_map(vm)
  return vm
end

-- Fills a heap of 1,024 bytes with records of 64, and lets every second one die.
local function leave_a_comb(vm)
  for _ = 1, 8 do
    vm:push_record(0, 64)
    vm:push_record(0, 64)
    vm:pop()
  end
  vm:collect()
end

describe("the map of the address space", function()
  for _, configuration in ipairs(support.configurations) do
    it("accounts for each block under " .. configuration.name, function()
      local reserves = { copying = 1 << 19, scavenger = 1 << 17 }
      local vm <close> = mapped {
        collector = configuration.collector,
        allocator = configuration.allocator,
        heap_size = 1 << 20,
      }
      vm:push_record(0, 20001)
      local cycle = vm:push_record(1, 3001)
      vm:set(cycle, 1, vm:pop())
      local padding = vm:stats().occupied_bytes - 23002
      assert.same(
        { 20001, 3001, padding, reserves[configuration.collector] or 0 },
        totals(core.space_map(vm))
      )
    end)
  end

  for collector, largest_hole in pairs { ["mark-sweep"] = 64, ["mark-compact"] = 512 } do
    it("shows the collection of " .. collector .. " that left the smallest hole", function()
      local vm <close> = mapped { collector = collector, allocator = "first-fit", heap_size = 1024 }
      vm:collect()
      leave_a_comb(vm)
      vm:pop(8)
      vm:collect()
      local map = core.space_map(vm)
      assert.same(
        { "collection", 512, largest_hole },
        { map.moment, map.free_bytes, map.largest_hole }
      )
      assert.same({ 512, 0, 0, 0 }, totals(map))
      assert.equal(collector == "mark-sweep" and 0 or 2, map.live[64 // 2 + 1])
    end)
  end

  it("shows the old garbage that a minor collection leaves", function()
    local vm <close> = mapped { collector = "generational", heap_size = 1024 }
    vm:push_record(0, 100)
    vm:collect()
    vm:pop()
    vm:push_record(0, 400)
    vm:collect("minor")
    assert.same({ 400, 100, 4, 0 }, totals(core.space_map(vm)))
  end)

  it("finds the worst moment between the pauses of a collector that counts", function()
    local vm <close> = mapped { collector = "refcount", allocator = "first-fit", heap_size = 1024 }
    vm:push_record(0, 900)
    vm:push_int(1)
    vm:pop(2)
    vm:churn(10)
    local map = core.space_map(vm)
    assert.same({ "allocation", 900 }, { map.moment, totals(map)[1] })
  end)

  it("has the regions that the spaces describe", function()
    local vm <close> = mapped { collector = "scavenger", heap_size = 1 << 20 }
    vm:push_record(0, 10000)
    local map = core.space_map(vm)
    local ends = tables.map(map.regions, function(region)
      return region.name .. " " .. region.to // 1024
    end)
    assert.same({ "blocks 768", "nursery 1 896", "nursery 2 1024", "large 1036" }, ends)
    assert.equal("end", map.moment)
  end)

  it("is saved and drawn when the run ends in out of memory", function()
    local scenario = files.temp(
      "comb.lua",
      [[return function(vm)
        vm:scope(function()
          for _ = 1, 8 do vm:push_record(0, 64); vm:push_record(0, 64); vm:pop() end
          vm:push_record(0, 65)
        end)
      end]]
    )
    local page, again = files.folder() .. "/page.html", files.folder() .. "/again.html"
    local run = process.gcsim {
      "run",
      scenario,
      "--heap-size=1024",
      "--allocator=first-fit",
      "--format=json",
      "--html=" .. page,
    }
    local map = json.decode(run.stdout).space_map
    assert.same({ 1, "out-of-memory", 64 }, { run.status, map.moment, map.largest_hole })
    assert.same({ 512, 0, 0, 0 }, totals(map))
    process.gcsim { "report", files.temp("run.json", run.stdout), "--html=" .. again }
    for _, path in ipairs { page, again } do
      assert.matches("when memory ran out.*512 B were free", files.read(path))
    end
  end)
end)
