local ladder = require "gcsim.run.ladder"

local SIZES = ladder.sizes(32, 32, 100000)

-- Answers a search until it wants no more.
local function search(choose, fits, sizes)
  local known, tried = {}, {}
  while true do
    local progress = choose(sizes or SIZES, function(size)
      return known[size]
    end)
    if not progress.wanted[1] then
      return { progress.minimum, progress.safe }, tried
    end
    for _, size in ipairs(progress.wanted) do
      tried[#tried + 1] = known[size] == nil and size or nil
      known[size] = fits(size)
    end
  end
end

describe("the ladder", function()
  it("starts at the base, and leaves out the sizes that cannot fit", function()
    assert.same({ 40, 48, 64, 80 }, ladder.sizes(40, 40, 95))
    assert.same({ 64, 80 }, ladder.sizes(40, 50, 95))
  end)

  it("has steps of 2%", function()
    local sizes = ladder.sizes(1000000, 0, 2000000)
    for rung = 3, #sizes do
      assert.near(1.02, sizes[rung] / sizes[rung - 1], 0.0001)
    end
  end)
end)

describe("the climb", function()
  it("starts its count again after a failure, and tries no size beyond its last", function()
    local failing = { [32] = true, [48] = true, [16 * 15] = true }
    local found, tried = search(ladder.climb, function(size)
      return not failing[size]
    end)
    assert.same({ 64, 16 * 16 }, found)
    assert.same({ table.unpack(SIZES, 1, 26) }, tried)
  end)

  it("has no safe size if it must give up first", function()
    local function fits(size)
      return size > 32
    end
    assert.same({ 48 }, (search(ladder.climb, fits, ladder.sizes(32, 32, 100))))
  end)
end)

describe("bisection", function()
  it("finds the lowest size that is enough, the sooner the lower that is", function()
    for rung, needed in ipairs(SIZES) do
      local found, tried = search(ladder.bisect, function(size)
        return size >= needed
      end)
      assert.same({ needed, needed }, found)
      assert.is_true(#tried <= 2 * math.log(rung, 2) + 2)
    end
  end)

  it("gives up", function()
    local function never()
      return false
    end
    assert.same({}, (search(ladder.bisect, never)))
  end)
end)
