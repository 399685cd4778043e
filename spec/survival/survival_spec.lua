local experiments = require "gcsim.run.experiment"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local json = require "dkjson"
local process = require "spec.support.process"
local survival = require "gcsim.run.survival"

local function measure(scenario)
  local experiment <close> = experiments.open(scenario)
  return survival.measure(experiment)
end

describe("survival", function()
  -- The oracle asks, before every allocation, which objects are still reachable.
  for seed = 1, 5 do
    it("agrees with a walk before every allocation of random program " .. seed, function()
      local objects, clock = {}, 0
      local function allocate(vm, slots, bytes)
        for _, object in ipairs(objects) do
          if not object.died and not vm:is_reachable(object.handle) then
            object.died = clock
          end
        end
        if bytes then
          clock = clock + bytes
          table.insert(
            objects,
            { handle = vm:push_record(slots, bytes), born = clock, bytes = bytes }
          )
        end
      end
      local function run(vm)
        objects, clock = {}, 0
        math.randomseed(seed)
        allocate(vm, 8, 72)
        local function some_object()
          local obj = vm:peek(vm:height())
          for _ = 1, math.random(0, 4) do
            obj = vm:get(obj, math.random(vm:slots(obj))) or obj
          end
          return obj
        end
        for _ = 1, 300 do
          allocate(vm, math.random(3), math.random(200))
          local new, holder = vm:peek(), some_object()
          vm:set(new, 1, math.random(2) == 1 and some_object() or nil)
          vm:set(holder, math.random(vm:slots(holder)), math.random(8) > 1 and new or nil)
          vm:pop()
          if #objects % (20 * seed) == 0 then
            vm:collect()
          end
        end
        allocate(vm)
      end

      local curve = measure(run)
      assert.is_true(#curve > 8)
      for _, point in ipairs(curve) do
        local bytes, count = 0, 0
        for _, object in ipairs(objects) do
          if (object.died or math.huge) - object.born >= point.age then
            bytes, count = bytes + object.bytes, count + 1
          end
        end
        assert.same({ bytes / clock, count / #objects }, { point.share, point.object_share })
      end
    end)
  end

  it("does not take a weak reference for a hold", function()
    local curve = measure(function(vm)
      local weak = vm:push_weak(1)
      vm:churn(100)
      vm:set(weak, 1, nil)
    end)
    assert.equal(1 / 102, curve[2].object_share)
  end)
end)

describe("what a nursery promotes", function()
  local function promoted(run)
    local shares = {}
    for _, point in ipairs((measure { run = run, tape = true })) do
      shares[point.age] = point.promoted
    end
    return shares
  end

  -- Each object lives for the next 12,800 bytes.
  local function ring(vm)
    local slots = vm:push_record(200, 0)
    for i = 0, 19999 do
      vm:push_record(0, 64)
      vm:set(slots, i % 200 + 1, vm:pop())
    end
  end

  it("is what is alive as it fills, and not what outlives its whole size", function()
    local shares = promoted(ring)
    for power = 10, 19 do
      assert.near(math.min(12800 / 2 ^ power, 1), shares[1 << power], 0.025)
    end
    assert.is_nil(shares[1 << 20])
  end)

  it("is what generational promotes in a heap of another size", function()
    local options = { collector = "generational", nursery_size = 32768, heap_size = 1e7 }
    local stats = gcsim.run(ring, options).stats
    assert.near(stats.promoted_bytes / stats.allocated_bytes, promoted(ring)[32768], 0.025)
  end)

  it("is everything, at every size, if nothing dies", function()
    local shares = promoted(function(vm)
      for _ = 1, 2900 do
        vm:push_record(0, 64)
      end
    end)
    assert.same({ 1, 1 }, { shares[1024], shares[65536] })
  end)

  it("includes the young links of a queue that only dead old ones hold", function()
    local shares = promoted(function(vm)
      vm:push_record(0, 100000)
      vm:set_root("tail", vm:push_record(1, 64))
      vm:pop()
      for _ = 1, 20000 do
        vm:set(vm:root("tail"), 1, vm:push_record(1, 64))
        vm:set_root("tail", vm:pop())
      end
    end)
    assert.is_true(shares[4096] > 0.9)
  end)
end)

describe("gcsim survival", function()
  local RING = [[
    return function(vm)
      local ring = vm:push_record(64, 0)
      for i = 0, 6399 do
        vm:push_record(0, 100)
        vm:set(ring, i % 64 + 1, vm:pop())
      end
    end
  ]]

  it("finds that a ring of 6,400 bytes lets go between 4,096 and 8,192", function()
    local result = process.gcsim { "survival", files.temp("ring.lua", RING), "--format", "json" }
    local shares = {}
    for line in result.stdout:gmatch("[^\n]+") do
      local point = json.decode(line)
      shares[point.age] = point.share
    end
    assert.same({ 1, 0.01 }, { shares[4096], shares[8192] })
  end)

  it("draws a table and a page", function()
    local html = files.folder() .. "/s.html"
    local result = process.gcsim { "survival", files.temp("ring.lua", RING), "--html", html }
    assert.matches("4%.10 kB +100%% +100%% +" .. ("#"):rep(30) .. " +100%%", result.stdout)
    assert.matches("Try a nursery of 65.5 kB (--nursery-size 65536)", result.stdout, 1, true)
    assert.matches("<svg", files.read(html))
  end)

  it("ignores the limits that the scenario sets for itself", function()
    local limited = RING:gsub("return", "return { options = { max_heap = 3 }, run =", 1) .. "}"
    local plain = process.gcsim { "survival", files.temp("ring.lua", RING), "--format", "csv" }
    local result = process.gcsim { "survival", files.temp("tight.lua", limited), "--format", "csv" }
    assert.same({ 0, plain.stdout }, { result.status, result.stdout })
  end)

  it("says so when nothing was allocated", function()
    local result = process.gcsim { "survival", files.temp("idle.lua", "return function() end") }
    assert.equal(0, result.status, result.stderr)
    assert.matches("too little", result.stdout)
  end)
end)
