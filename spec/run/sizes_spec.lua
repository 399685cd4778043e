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
