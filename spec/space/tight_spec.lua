-- Random programs in heaps so small that they often run full, under collectors of several spaces.
-- Whatever the rules decide, no two blocks may overlap, and nothing reachable may change.
local core = require "gcsim.core"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local support = require "spec.space.support"

local one_of = support.one_of

local function random_options(collector)
  return {
    collector = collector,
    heap_size = math.random(5) > 1 and math.random(2000, 60000) or nil,
    threshold = one_of(30, math.huge),
    alignment = 1 << math.random(0, 4),
    block_size = one_of(64, 256, 1024),
    line_size = one_of(16, 64),
    defrag = math.random(4) > 1,
    nursery_size = math.random(2) == 1 and math.random(16, 900) or nil,
    tenure = math.random(3),
    old_space = one_of("immix", "copying", "mark-sweep"),
    allocator = one_of("size-classes", "first-fit", "next-fit", "best-fit"),
    verify = true,
  }
end

local function check_blocks(vm)
  local blocks, total = {}, 0
  for obj in vm:objects() do
    table.insert(blocks, { core.block(vm, obj) })
  end
  table.sort(blocks, function(a, b)
    return a[1] < b[1]
  end)
  local regions, reached = core.space(vm).regions, 0
  for _, block in ipairs(blocks) do
    assert(block[1] >= reached, "two blocks overlap")
    reached, total = block[1] + block[2], total + block[2]
    local is_inside = false
    for _, region in ipairs(regions) do
      is_inside = is_inside
        or not region.is_reserve and region.from <= block[1] and reached <= region.to
    end
    assert(is_inside, "a block lies in no region")
  end
  return total
end

local function random_call(vm)
  local function any()
    return vm:height() > 0 and vm:peek(math.random(vm:height())) or nil
  end
  local target = any()
  local can_set = target and vm:slots(target) > 0
  return one_of(
    { "push_record", math.random(0, 3), support.random_size() },
    { "push_record", 1, math.random(0, 60) },
    { "push_pair", any() or 1, 2 },
    { "push_ephemeron", any() or 1, any() or 2 },
    { "push_weak", any() or 1 },
    { "build", "tree", math.random(80) },
    { "churn", math.random(150) },
    can_set and { "set", target, 1, one_of(3, any()) } or { "push_int", 1 },
    can_set and { "set", target, vm:slots(target), vm:peek() } or { "step" },
    { "pop", math.min(vm:height(), math.random(8)) },
    target and { "set_finalizer", target, type } or { "collect" }
  )
end

local function play(options)
  local vm <close> = gcsim.new(options)
  for round = 1, 300 do
    local call = random_call(vm)
    local ok, problem = pcall(vm[call[1]], vm, table.unpack(call, 2))
    if not ok then
      assert.matches("out of memory", problem)
      vm:pop(vm:height() // 2)
    end
    if round % 10 == 0 or not ok then
      assert(check_blocks(vm) <= vm:stats().occupied_bytes, "more blocks than are occupied")
    end
  end
  vm:collect()
  local graph = inspect.graph(vm)
  vm:collect()
  assert.same({ graph, vm:stats().occupied_bytes }, { inspect.graph(vm), check_blocks(vm) })
end

for _, collector in ipairs { "immix", "sticky-immix", "scavenger" } do
  it(collector .. " keeps its blocks apart in a tight heap #long", function()
    for seed = 1, 20 * tonumber(os.getenv("GCSIM_SEEDS") or 1) do
      math.randomseed(seed)
      local ok, problem = pcall(play, random_options(collector))
      assert(ok, ("seed %d: %s"):format(seed, tostring(problem)))
    end
  end)
end
