-- Small enough to watch, with `gcsim show regions --collector immix,scavenger --html regions.html`.
-- A pair takes 24 bytes, so a block of 128 holds five, in four lines of 32.
local function keep(vm, name)
  vm:set_label(vm:push_pair(nil, nil), name)
  vm:set_root(name, vm:pop())
end

local function discard(vm, count)
  for _ = 1, count do
    vm:push_pair(nil, nil)
    vm:pop()
  end
end

return {
  description = "Small blocks and a small nursery, to watch Immix and the scavenger",
  options = { heap_size = 768, block_size = 128, line_size = 32, nursery_size = 128 },
  show = { options = { collector = "immix" } },
  run = function(vm)
    -- A few survivors lie scattered among garbage.
    keep(vm, "ash")
    discard(vm, 3)
    keep(vm, "birch")
    vm:collect("minor")

    -- New objects fill the holes between them.
    discard(vm, 1)
    keep(vm, "cedar")
    discard(vm, 4)
    vm:collect("minor")

    -- An old object points at a young one. Two die, and leave blocks that are worth emptying.
    keep(vm, "elm")
    vm:set(vm:root("ash"), "left", vm:root("elm"))
    vm:set_root("birch", nil)
    vm:set_root("cedar", nil)
    vm:collect()
  end,
}
