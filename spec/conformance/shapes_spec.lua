local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local shapes = require "spec.support.shapes"

-- `base` objects were allocated before the graph.
local function assert_built(vm, base, shape, n, seed)
  local root, links = shapes.links(shape, n, seed)
  local function number(obj)
    return obj and vm:id(obj) - base - 1
  end

  assert.equal(root, number(vm:peek()))
  local seen = 0
  for obj in vm:objects() do
    local wanted = links[number(obj)]
    if wanted then
      seen = seen + 1
      local left, right = number(vm:get(obj, 1)), number(vm:get(obj, 2))
      if left ~= wanted[1] or right ~= wanted[2] then
        assert.same(wanted, { left, right }, "pair " .. number(obj))
      end
    end
  end
  assert.equal(n, seen)
end

for _, entry in ipairs(core.catalog().shapes) do
  local shape = entry.name

  describe("the shape " .. shape, function()
    it("is as defined, at every small size and seed", function()
      for n = 1, 20 do
        for _, seed in ipairs { false, 0, 7, math.maxinteger } do
          local vm <close> = core.new()
          assert.equal(vm:build(shape, n, seed or nil), vm:peek())
          assert_built(vm, 0, shape, n, seed or nil)
        end
      end
    end)

    for _, configuration in ipairs(configurations.conforming) do
      -- No handle is taken until the end, and the first graph leaves holes for the second.
      it("survives " .. configuration.name .. (shape == "random" and "" or " #long"), function()
        local vm <close> = configuration:new_vm { worklist = 8, verify = true }
        vm:build("shuffled", 1500)
        vm:set(vm:peek(), "left", nil)
        local kept = vm:collect().live
        vm:build(shape, 5000, 3)
        vm:churn(20000)
        assert.equal(kept + 5000, vm:collect().live)
        assert_built(vm, 1500, shape, 5000, 3)
      end)
    end
  end)
end
