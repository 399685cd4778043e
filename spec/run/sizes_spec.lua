local sizes = require "gcsim.run.sizes"

local LADDER = {}
for k = 0, 600 do
  local size = 16 * math.ceil(1.02 ^ k)
  LADDER[#LADDER + 1] = size ~= LADDER[#LADDER] and size or nil
end

describe("a multiple", function()
  it("is rounded up to a byte, exactly", function()
    local of_1000 = { ["1.1x"] = 1100, ["2X"] = 2000, ["1.0001x"] = 1001, [".5×"] = 500 }
    for text, bytes in pairs(of_1000) do
      assert.equal(bytes, sizes.times(sizes.multiple(text), 1000))
    end
  end)

  it("is a positive number", function()
    for _, text in ipairs { "x", "0x", "-1x", "1..2x", "1e99x", "twox" } do
      assert.error(function()
        sizes.multiple(text)
      end)
    end
    assert.is_nil(sizes.multiple("64kB"))
  end)
end)

describe("bisection", function()
  it("finds the lowest size of the ladder that is enough", function()
    for index = 2, #LADDER do
      for _, needed in ipairs { LADDER[index - 1] + 1, LADDER[index] } do
        local function fits(size)
          return size >= needed
        end
        assert.equal(LADDER[index], sizes.bisect(fits, 1 << 40))
      end
    end
  end)

  it("gives up", function()
    assert.is_nil(sizes.bisect(function() end, 1 << 40))
  end)
end)

describe("the climb", function()
  local function climb(failing, most)
    local tried = {}
    local minimum, safe = sizes.climb(function(size)
      tried[#tried + 1] = size
      return not failing[size]
    end, 32, most)
    return { minimum, safe }, tried
  end

  it("starts its count again after a failure", function()
    local found, tried = climb({ [32] = true, [48] = true, [16 * 15] = true }, 1000)
    assert.same({ 64, 16 * 16 }, found)
    assert.same({ table.unpack(LADDER, 2, 27) }, tried)
  end)

  it("has no safe size if it must give up first", function()
    assert.same({ 48 }, (climb({ [32] = true }, 100)))
  end)
end)
