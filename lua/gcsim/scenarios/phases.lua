-- Shows how a policy follows the live heap up and down. That heap is a chain of `steps` trees of
-- `chunk` pairs, and every step of every phase also allocates `garbage` ints.
return {
  description = "A live heap that grows, holds and shrinks",
  params = { steps = 200, chunk = 1000, garbage = 10000 },
  show = { params = { steps = 3, chunk = 3, garbage = 4 }, options = { threshold = 10 } },
  tape = true,
  run = function(vm, params)
    vm:push(nil)
    for _ = 1, params.steps do
      vm:build("tree", params.chunk)
      vm:push_pair() -- the chain so far on the left, the new tree on the right
      vm:churn(params.garbage)
    end
    for _ = 1, params.steps do
      vm:churn(params.garbage)
    end
    for _ = 1, params.steps do
      vm:push(vm:get(vm:pop(), "left"))
      vm:churn(params.garbage)
    end
  end,
}
