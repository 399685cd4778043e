local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local fixtures = require "spec.report.fixtures"
local stacked = require "gcsim.report.stacked"
local tables = require "gcsim.tables"

local texts = fixtures.texts

describe("an axis", function()
  it("holds all its values and has a few ticks, whatever their size", function()
    math.randomseed(3)
    for _ = 1, 500 do
      local scale, values = 10 ^ math.random(-3, 12), {}
      local lowest = math.random(0, 3) * math.random()
      for index = 1, math.random(4) do
        local value = (lowest + math.random() ^ 4) * scale
        values[index] = scale >= 1 and math.floor(value) or value
      end
      for _, make in ipairs { axes.fit, axes.around } do
        local axis = make("", axes.BYTES.suffixes, values)
        assert.is_true(#axis.ticks >= 2 and #axis.ticks <= 7)
        for _, value in ipairs(values) do
          assert.near(0.5, axis.at(value), 0.5 + 1e-9)
        end
      end
    end
  end)

  it("has no fractions between whole numbers", function()
    local ticks = tables.map(axes.above("", { "" }, 2).ticks, function(tick)
      return tick.text
    end)
    assert.same({ "0", "1", "2", "3" }, ticks)
  end)
end)

describe("a stacked chart", function()
  it("lays each layer on those before it, and lists them from the top", function()
    local layers = { { name = "a", values = { 1, 2 } }, { name = "<b>", values = { 0, 2 } } }
    local y = axes.linear("", { "" }, 4)
    local chart = charts.new(axes.linear("", { "" }, 10), y)
    stacked.draw(chart, { xs = { 0, 10 }, layers = layers, where = tostring, show = tostring })
    local html = chart:figure({ class = "stack", title = "", text = "" }).html
    assert.matches('s2" d="M0.0 750.0L1000.0 0.0L1000.0 500.0L0.0 750.0"', html, 1, true)
    assert.same({ "1\na: 1", "2\n&lt;b&gt;: 2\na: 2" }, texts(html, "title"))
  end)
end)
