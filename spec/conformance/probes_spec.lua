-- Collectors that no built-in one resembles need only a file and a line. probes/ has two.
local process = require "spec.support.process"

local library = os.getenv("GCSIM_PROBES")

-- Runs busted with the copy of the module that has them, and returns how many specs passed.
local function passed(...)
  local preload = 'package.preload["gcsim.core"] = package.loadlib(%q, "luaopen_gcsim_core")'
  local result = process.run { "lua5.4", "-e", preload:format(library), arg[0], ... }
  assert.equal(0, result.status, result.stdout .. result.stderr)
  return tonumber(result.stdout:match("(%d+) success%a* / 0 failures / 0 errors"))
end

describe(
  "a collector that evacuates only some objects, and one with generations and slices,",
  function()
    if not library then
      return pending("needs the module that make test builds")
    end

    it("pass the conformance suite #long", function()
      assert.is_true(passed("--filter=probe%-", "spec/conformance") > 300)
    end)

    it("are drawn rightly #long", function()
      assert.equal(6, passed("--filter=probe%-", "spec/viewer"))
    end)

    it("do from the tape what they do from the script #long", function()
      assert.is_true(passed("--exclude-tags=long", "spec/tape/equality_spec.lua") > 0)
    end)
  end
)
