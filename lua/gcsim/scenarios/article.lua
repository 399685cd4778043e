-- The settings of Deborah Digges's "The Big Oh of Optimization". Its test was never published, so
-- this tries the article's claim, that an explicit stack beats recursion, and not its profile.
return {
  description = "The article's small heap: garbage beside a few live pairs",
  options = { max_heap = 100000, threshold = 1000, policy = "fixed" },
  params = { live = 500, shape = "tree", garbage = 1000000 },
  show = { params = { live = 7, garbage = 30 }, options = { threshold = 20 } },
  tape = true,
  run = function(vm, params)
    if params.live ~= 0 then
      vm:build(params.shape, params.live)
    end
    vm:churn(params.garbage)
  end,
}
