-- Marking alone: nothing dies, and the five collections are the only ones.
return {
  description = "Five collections of a list, tree, shuffled or random graph",
  params = { shape = "tree", n = 100000 },
  show = { params = { n = 15 } },
  tape = true,
  run = function(vm, params)
    vm:build(params.shape, params.n)
    for _ = 1, 5 do
      vm:collect()
    end
  end,
}
