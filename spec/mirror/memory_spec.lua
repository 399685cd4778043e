-- A collector written in Lua, on a machine that runs out of memory.
local process = require "spec.support.process"

describe("a collector in Lua", function()
  if not os.getenv("GCSIM_STARVED") then
    return pending("needs `make test` and a linker with --wrap")
  end

  it("gives the right answer or 'out of memory', whichever request is refused #long", function()
    local result = process.lua [[
      local core = require "spec.support.starved"
      local function run(name)
        local collector = require("spec.mirror.collectors." .. name)
        local vm <close> = core.new { collector = collector, heap_size = 8000 }
        vm:set_root("x", vm:build("random", 80))
        for i = 1, 40 do
          vm:push_pair(i, nil)
        end
        vm:capture { {} }
        vm:pop(vm:height())
        vm:churn(300)
        return vm:collect().live
      end
      local raised = 0
      for _, name in ipairs { "cheney", "sticky" } do
        core.starve(0, 0)
        run(name)
        for request = 1, core.starve(0, 0) do
          core.starve(request, request)
          local ok, result = pcall(run, name)
          assert(result == 80 or not ok and result:find("out of memory"), result)
          raised = raised + (ok and 0 or 1)
        end
      end
      print(raised)
    ]]
    assert.equal(0, result.status, result.stderr)
    assert.is_true(tonumber(result.stdout) > 50)
  end)
end)
