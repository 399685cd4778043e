-- The core's folders depend on each other one way, so that each can be read without those above it.
local files = require "spec.support.files"
local pl_dir = require "pl.dir"

-- From the bottom up. gcsim.h is the face of vm/.
local ORDER = "base heap measure space mark vm inspect phases barrier collect mirror tape formats"
  .. " survival survey setup"

local height = {}
for folder in ORDER:gmatch("%S+") do
  height[folder] = ORDER:find(folder .. "%f[^%a]")
end
height["gcsim.h"] = height.vm

describe("the core", function()
  local paths = pl_dir.getallfiles("src/core")

  it("includes nothing from a higher folder, and nothing from outside itself", function()
    assert.is_true(#paths > 100)
    for _, path in ipairs(paths) do
      local own = assert(height[path:match("src/core/([^/]+)")], path .. " is in no known folder")
      for header in files.read(path):gmatch('#include "([^"]+)"') do
        local other = height[header:match("^core/([^/]+)")]
        assert(other and other <= own, path .. " includes " .. header)
      end
      assert.is_nil(files.read(path):match("#include <l[au]+[%a]*%.h>"), path)
    end
  end)

  it("keeps the traits of a collector out of its spaces", function()
    for _, path in ipairs(paths) do
      if path:find("/spaces?[/.]") or path:find("/phases/") then
        assert.is_nil(files.read(path):find("traits", 1, true), path)
      end
    end
  end)
end)
