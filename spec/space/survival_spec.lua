local experiments = require "gcsim.run.experiment"
local files = require "spec.support.files"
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
        end
        allocate(vm)
      end

      local curve = measure { run = run, options = { threshold = 20 * seed } }
      assert.is_true(#curve > 8)
      for _, point in ipairs(curve) do
        local bytes, count = 0, 0
        for _, object in ipairs(objects) do
          if (object.died or math.huge) - object.born >= point.age then
            bytes, count = bytes + object.bytes, count + 1
          end
        end
        assert.same(
          { age = point.age, share = bytes / clock, object_share = count / #objects },
          point
        )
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
    assert.matches("4%.10 kB +100%% +100%% +" .. ("#"):rep(40), result.stdout)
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
