local survival = require "gcsim.report.survival"
local texts = require("spec.report.fixtures").texts

describe("the page of a survival curve", function()
  local function page_of(...)
    local curve = { ... and { age = 1000, share = 0.99 } }
    for index, promoted in ipairs { ... } do
      curve[index + 1] = { age = 1000 << index, share = 0.01, promoted = promoted }
    end
    return survival.page(curve, { subject = "a.trace", command = "gcsim survival a.trace" })
  end

  it("names the first nursery that promotes a tenth at most, and lists them all", function()
    local html = page_of(0.9, 0.08, 0.01)
    assert.same(
      { "Try a nursery of 4.00 kB (--nursery-size 4000), which promotes 8.0% of the bytes." },
      texts(html, "h1")
    )
    assert.same({ "99%", "-", "1.0%", "90%", "1.0%", "8.0%", "1.0%", "1.0%" }, texts(html, "td"))
    assert.matches('cy="10.00%%".*cy="92.00%%".*cy="99.00%%"', html)
  end)

  it("names the first that is nearly the best, if much lives long", function()
    assert.matches("nursery of 4.00 kB .* 33%%", texts(page_of(0.6, 0.33, 0.31, 0.3), "h1")[1])
  end)

  it("names none if most of the bytes are always promoted", function()
    assert.matches("No nursery of up to 4.00 kB pays.* 60%%", texts(page_of(1, 0.6), "h1")[1])
  end)

  it("says when there is no curve", function()
    assert.same({ "a.trace allocated too little for a survival curve." }, texts(page_of(), "h1"))
  end)
end)
