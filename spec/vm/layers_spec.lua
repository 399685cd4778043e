-- The lower folders of the core know nothing of the VM, not even by way of another header.
local files = require "spec.support.files"

local function includes(path, found)
  for header in files.read(path):gmatch('#include "([^"]+)"') do
    if not found[header] then
      found[header] = true
      includes("src/" .. header, found)
    end
  end
  return found
end

describe("the core's folder", function()
  for folder, allowed in pairs {
    base = { "base/" },
    heap = { "base/", "heap/" },
    space = { "base/", "space/" },
    mark = { "base/", "heap/", "mark/", "measure/event" },
  } do
    it(folder .. " includes only what lies below it", function()
      local listing <close> = assert(io.popen(("find src/core/%s -name '*.[ch]'"):format(folder)))
      local found = {}
      for path in listing:lines() do
        includes(path, found)
      end
      assert.is_true(found["core/base/bits.h"])
      for header in pairs(found) do
        local is_allowed = false
        for _, start in ipairs(allowed) do
          is_allowed = is_allowed or header:find("core/" .. start, 1, true) == 1
        end
        assert(is_allowed, header)
      end
    end)
  end
end)
