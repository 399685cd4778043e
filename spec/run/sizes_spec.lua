local sizes = require "gcsim.run.sizes"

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
