-- The allocations of binary-trees, from the Computer Language Benchmarks Game.
local function push_tree(vm, depth)
  if depth <= 0 then
    vm:push_pair(nil, nil)
  else
    push_tree(vm, depth - 1)
    push_tree(vm, depth - 1)
    vm:push_pair()
  end
end

return {
  description = "The Benchmarks Game's short-lived trees beside a long-lived one",
  params = { depth = 12 },
  show = { params = { depth = 2, min_depth = 0 }, options = { threshold = 10 } },
  tape = true,
  run = function(vm, params)
    local min_depth = params.min_depth or 4
    local max_depth = math.max(min_depth + 2, params.depth)

    push_tree(vm, max_depth + 1) -- stretches the heap
    vm:pop()

    push_tree(vm, max_depth) -- lives to the end
    for depth = min_depth, max_depth, 2 do
      for _ = 1, 2 ^ (max_depth - depth + min_depth) do
        push_tree(vm, depth)
        vm:pop()
      end
    end
  end,
}
