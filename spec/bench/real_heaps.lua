-- The real heaps of the benchmark: two that Node makes, and those that ../shared has.
-- What is generated stays in build/bench, since the large heap takes a minute to make.
local bench = require "spec.bench.support"
local core = require "gcsim.core"

local CACHE, SHARED = "build/bench", "../shared/data/heaps"
local NODES_AN_ORDER = 15

local real_heaps = {}

-- `write` fills another file first, so that an interrupted run leaves no half of one behind.
local function cached(name, write)
  local path = CACHE .. "/" .. name
  local found <close> = io.open(path)
  if not found then
    write(path .. ".part")
    assert(os.rename(path .. ".part", path))
  end
  return path
end

local function shop(name, nodes)
  local orders = nodes // NODES_AN_ORDER + 1
  local path = cached(("shop-%d.heapsnapshot"):format(orders), function(part)
    local command = "node --max-old-space-size=8000 spec/bench/shop.js %d %s"
    assert(os.execute(command:format(orders, part)))
  end)
  return { name = name, path = path }
end

-- A list of { name, path }. By default the large shop has 4.5 million nodes.
function real_heaps.list()
  local heaps = {}
  local found, names = pcall(core.list_directory, SHARED)
  for index, name in ipairs(found and names or {}) do
    heaps[index] = { name = name:match("[^.]+"), path = SHARED .. "/" .. name }
  end
  table.sort(heaps, function(a, b)
    return a.name < b.name
  end)
  if os.execute("command -v node >/dev/null") then
    table.insert(heaps, shop("small shop", bench.largest * 45 // 1000))
    table.insert(heaps, shop("large shop", bench.largest * 45 // 100))
  else
    print("\nThe shops' heaps are left out: they need Node.")
  end
  return heaps
end

-- The path of a heap's graph, as boehm.c reads it. It is taken from the loaded heap, so that both
-- collectors get the same objects and slots in the same order.
function real_heaps.graph(heap)
  return cached(heap.path:match("[^/]+$") .. ".graph", function(part)
    local vm <close> = core.new()
    vm:load(heap.path)
    vm:collect()
    local file <close> = assert(io.open(part, "wb"))
    local function write(word)
      assert(file:write(string.pack("=I4", word)))
    end
    local numbers, count = {}, 0
    write(vm:count())
    for object in vm:objects() do
      count = count + 1
      numbers[object] = count
      write(vm:slots(object))
    end
    for object in vm:objects() do
      for slot = 1, vm:slots(object) do
        write(numbers[vm:get(object, slot)] or 0)
      end
    end
  end)
end

return real_heaps
