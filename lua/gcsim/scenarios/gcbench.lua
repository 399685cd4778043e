-- The allocations of GCBench, by John Ellis, Pete Kovac and Hans Boehm. Trees built top-down make
-- old objects point to young ones, which is the hard case for a generational collector.
local function size(depth)
  return (1 << (depth + 1)) - 1
end

local function populate(vm, parent, depth)
  if depth > 0 then
    local left, right = vm:push_pair(nil, nil), vm:push_pair(nil, nil)
    vm:set(parent, "left", left)
    vm:set(parent, "right", right)
    vm:pop(2)
    populate(vm, left, depth - 1)
    populate(vm, right, depth - 1)
  end
end

local function push_top_down(vm, depth)
  populate(vm, vm:push_pair(nil, nil), depth)
end

local function push_bottom_up(vm, depth)
  if depth > 0 then
    push_bottom_up(vm, depth - 1)
    push_bottom_up(vm, depth - 1)
    return vm:push_pair()
  end
  return vm:push_pair(nil, nil)
end

return {
  description = "Ellis, Kovac and Boehm's trees, built top-down and bottom-up",
  params = { depth = 16 },
  show = { params = { depth = 2 }, options = { threshold = 16 } },
  tape = true,
  run = function(vm, params)
    local stretch_depth = params.depth + 2
    push_bottom_up(vm, stretch_depth)
    vm:pop()

    push_top_down(vm, params.depth) -- this tree and the array live to the end
    vm:push_record(0, 4000000)

    for depth = 4, params.depth, 2 do
      for _, push_tree in ipairs { push_top_down, push_bottom_up } do
        for _ = 1, 2 * size(stretch_depth) // size(depth) do
          push_tree(vm, depth)
          vm:pop()
        end
      end
    end
  end,
}
