-- Entries die old, in the order of their last use, and old objects are written all the time.
-- They form a ring through a sentinel, newest first, and an index has a slot for each key.
local NEWER, OLDER, KEY, VALUE = 1, 2, 3, 4

local function link(vm, newer, older)
  vm:set(newer, OLDER, older)
  vm:set(older, NEWER, newer)
end

local function unlink(vm, entry)
  link(vm, vm:get(entry, NEWER), vm:get(entry, OLDER))
end

return {
  description = "A cache that evicts its least recently used entry",
  params = { capacity = 5000, keys = 20000, requests = 100000 },
  show = { params = { capacity = 3, keys = 8, requests = 12 }, options = { threshold = 20 } },
  tape = true,
  run = function(vm, params)
    local index, ring, entries = vm:push_record(params.keys), vm:push_record(2), 0
    link(vm, ring, ring)

    for _ = 1, params.requests do
      local key = math.random(math.random(params.keys)) -- low keys are the popular ones
      local entry = vm:get(index, key)
      if entry then
        unlink(vm, entry)
      else
        entry = vm:push_record(4)
        vm:set(entry, KEY, key)
        vm:push_pair(key, key * key)
        vm:set(entry, VALUE, vm:pop())
        vm:set(index, key, vm:pop())
        entries = entries + 1
      end
      link(vm, entry, vm:get(ring, OLDER))
      link(vm, ring, entry)

      if entries > params.capacity then
        local oldest = vm:get(ring, NEWER)
        unlink(vm, oldest)
        vm:set(index, vm:value(vm:get(oldest, KEY)), nil)
        entries = entries - 1
      end
    end
  end,
}
