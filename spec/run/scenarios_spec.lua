local gcsim = require "gcsim"

local function stats(...)
  return gcsim.run(...).stats
end

describe("the bundled scenario", function()
  it("article keeps its pairs under a fixed threshold", function()
    local result = gcsim.run("article", nil, { garbage = 10000 })
    local options = result.options
    assert.same({ 100000, 1000, "fixed" }, { options.max_heap, options.threshold, options.policy })
    assert.same({ 19, 19 * 500 }, { result.stats.collections, result.stats.marked })
    assert.equal(0, stats("article", nil, { live = 0, garbage = 10000 }).marked)
  end)

  it("shapes collects its graph five times", function()
    for _, shape in ipairs { "list", "tree", "shuffled", "random" } do
      local figures = stats("shapes", nil, { shape = shape, n = 3000 })
      assert.same({ 5, 15000, 3000 }, { figures.collections, figures.marked, figures.objects })
    end
  end)

  it("binary-trees allocates what the Benchmarks Game's does", function()
    assert.equal(135854, stats("binary-trees", nil, { depth = 10 }).allocated)
  end)

  it("binary-trees raises its depth to 6, unless its smallest trees are smaller", function()
    local function allocated(params)
      return gcsim.run("binary-trees", nil, params).stats.allocated
    end
    assert.equal(allocated { depth = 6 }, allocated { depth = 2 })
    assert.equal(15 + 7 + 4 * 1 + 7, allocated { depth = 2, min_depth = 0 })
  end)

  it("gcbench allocates 15,333,862 pairs and its array #long", function()
    local figures = stats("gcbench")
    assert.same({ 15333862 + 1, 2 }, { figures.allocated, figures.height })
  end)

  it("lru-cache keeps no more than its capacity", function()
    local live = {}
    local function policy(record)
      live[#live + 1] = record.live
      return record.live + 100
    end
    stats("lru-cache", { policy = policy }, { capacity = 50, keys = 400, requests = 2000 })
    -- The index, the sentinel, and five objects for each entry, of which one may be half made.
    assert.is_true(math.min(table.unpack(live)) >= 2 + 5 * 50)
    assert.is_true(math.max(table.unpack(live)) <= 2 + 5 * 51)
  end)

  it("phases grows, holds and shrinks", function()
    local live = {}
    local function policy(record)
      live[#live + 1] = record.live
      return record.live + 50
    end
    stats("phases", { policy = policy, threshold = 50 }, { steps = 10, chunk = 9, garbage = 200 })
    assert.same({ 10, 100, 0 }, { live[1], live[#live // 2], live[#live] })
  end)

  local small = {
    article = { live = 20, garbage = 50 },
    ["binary-trees"] = { depth = 6 },
    gcbench = { depth = 4 },
    ["lru-cache"] = { capacity = 10, keys = 40, requests = 200 },
    phases = { steps = 3, chunk = 10, garbage = 10 },
    shapes = { n = 50 },
  }
  for name, params in pairs(small) do
    it(name .. " does the same work under every collector, with stress #long", function()
      local expected = stats(name, nil, params).allocated
      local grid = { collector = gcsim.collectors(), stress = true, verify = true }
      for _, result in ipairs(gcsim.compare(name, grid, params)) do
        assert.is_nil(result.error)
        assert.equal(expected, result.stats.allocated)
      end
    end)
  end
end)
