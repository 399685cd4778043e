-- Lua's folders depend on each other one way, so that each can be read without those above it.
local files = require "spec.support.files"
local pl_dir = require "pl.dir"

-- From the bottom up. A module at the top of lua/gcsim/ that is not named here lies below them all.
local LAYERS = {
  { "format" },
  { "run" },
  { "check", "profile", "report", "viewer" },
  { "init" },
  { "busted", "cli" },
}

local height = {}
for level, parts in ipairs(LAYERS) do
  for _, part in ipairs(parts) do
    height[part] = level
  end
end

-- uses[a][b] is a file of the folder or module `a` that requires something of `b`.
local uses = {}
for _, path in ipairs(pl_dir.getallfiles("lua/gcsim", "*.lua")) do
  local part = path:match("lua/gcsim/([^/.]+)")
  uses[part] = uses[part] or {}
  for name in files.read(path):gmatch("require[ (]+[\"']gcsim%.?([%w_]*)") do
    uses[part][name == "" and "init" or name] = path
  end
  uses[part][part] = nil
end

local function below(part, found)
  for used in pairs(uses[part] or {}) do
    if not found[used] then
      found[used] = true
      below(used, found)
    end
  end
  return found
end

describe("the Lua library", function()
  it("has all its layers below the command", function()
    local found = below("cli", {})
    assert.is_true(found.format and found.run and found.check and found.report and found.viewer)
  end)

  it("requires nothing from a higher layer", function()
    for part, used in pairs(uses) do
      for other, path in pairs(used) do
        assert((height[other] or 0) <= (height[part] or 0), path .. " requires " .. other)
      end
    end
  end)

  it("has no circle of folders, even within a layer", function()
    for part, used in pairs(uses) do
      for other, path in pairs(used) do
        assert(not below(other, {})[part], ("%s requires %s, which needs it"):format(path, other))
      end
    end
  end)
end)
