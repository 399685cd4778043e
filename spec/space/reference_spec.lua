-- The classic collectors beside an independent model in ../shared/space, where that is present.
local files = require "spec.support.files"
local gcsim = require "gcsim"
local json = require "dkjson"
local process = require "spec.support.process"
local support = require "spec.space.support"

local SHARED = files.root .. "/../shared/space/"

-- One thread, which holds every object that it names: many holes, cycles and shared children.
local function random_trace(objects)
  local lines, held, slots = {}, {}, {}
  local function say(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  for id = 1, objects do
    slots[id], held[#held + 1] = math.random(0, 2), id
    say("a T1 O%d S%d N%d\n+ T1 O%d", id, support.random_size(), slots[id], id)
    local parent, child = held[math.random(#held)], held[math.random(#held)]
    if slots[parent] > 0 and math.random(2) == 1 then
      say("w T1 P%d #%d O%d", parent, math.random(slots[parent]) - 1, child)
    elseif math.random(20) == 1 then
      say("c T1 C1 F%d O%d", math.random(3), math.random(2) == 1 and child or 0)
    end
    while #held > math.random(objects // 8, objects // 2) do
      say("- T1 O%d", table.remove(held, math.random(#held)))
    end
  end
  return files.temp("random.trace", table.concat(lines, "\n") .. "\n")
end

local function agrees(configuration, seed)
  math.randomseed(seed)
  local trace, traits = random_trace(3000), configuration.traits
  local options = {
    collector = configuration.collector,
    allocator = configuration.allocator,
    heap_size = math.random(350000, 700000) * (traits.name == "copying" and 2 or 1),
    alignment = 1 << math.random(0, 4),
    nursery = math.random(50, 400),
    threshold = seed % 2 == 0 and not traits.slices and 500 or nil,
  }
  local command = { "python3", SHARED .. "model.py", trace }
  for name, value in pairs(options) do
    table.insert(command, ("--%s=%s"):format(name:gsub("_", "-"), value))
  end
  local expected = json.decode(process.run(command).stdout)

  options.policy = traits.slices and "manual" or nil
  local vm <close> = gcsim.new(options)
  local ok, problem = pcall(vm.replay, vm, trace)
  local actual = vm:stats()
  actual.out_of_memory, actual.line =
    not ok, not ok and tonumber(problem:match("line (%d+)")) or nil
  actual.addresses = support.addresses(vm, function(_, obj)
    return tostring(vm:file_id(obj))
  end)
  if traits.counts then
    expected.marked, expected.marked_bytes = nil, nil -- the model does no trial deletion
  end
  for figure, value in pairs(expected) do
    assert.same(value, actual[figure], ("seed %d: %s"):format(seed, figure))
  end
  return actual.collections
end

describe("the reference", function()
  if not (files.exists(SHARED .. "model.py") and process.has("python3")) then
    return pending("in ../shared/space, with python3")
  end

  for _, configuration in ipairs(support.classic) do
    it("model agrees with " .. configuration.name .. " on random traces #long", function()
      local collections = 0
      for seed = 1, 2 * tonumber(os.getenv("GCSIM_SEEDS") or 1) do
        collections = collections + agrees(configuration, seed)
      end
      assert.is_true(collections > 0)
    end)
  end
end)
