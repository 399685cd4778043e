--- The forms that a profile can take.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local files = require "gcsim.files"
local json = require "gcsim.format.json"
local layout = require "gcsim.format.layout"
local pprof = require "gcsim.profile.pprof"
local profile_page = require "gcsim.profile.page"
local profile_text = require "gcsim.profile.text"
local words = require "gcsim.profile.words"

local outputs = {}

local FIRST_FIELDS = { "allocations", "bytes", "peak_live_bytes", "leaks", "sites" }

--- By the extension of a file.
---@type table<string, fun(found: gcsim.Findings): string>
outputs.FORMATS = {
  html = profile_page.render,
  json = function(found)
    return json.encode(found.profile, FIRST_FIELDS) .. "\n"
  end,
  pprof = function(found)
    return pprof.encode(assert(found.counted.stacks), found.profile.sample)
  end,
}

---@param found gcsim.Findings
---@return string
local function text_with_notes(found)
  local parts = { profile_text.render(found) }
  for _, caveat in ipairs(words.caveats(found)) do
    table.insert(parts, layout.paragraph("Note: " .. caveat))
  end
  return table.concat(parts, "\n"):sub(1, -2) -- print adds the last line's end
end

---@param found gcsim.Findings
---@param path string
local function save(found, path)
  local extension = type(path) == "string" and path:match("%.(%a+)$") or ""
  local format = outputs.FORMATS[extension:lower()]
  if not format then
    failure.usage("save takes a path that ends in .html, .json or .pprof, not %s", path)
  end
  files.write(path, format(found))
end

--- The profile as users get it, which can be printed and saved. A profiler that is still running
--- does not count that work.
---@param found gcsim.Findings
---@return gcsim.Profile
function outputs.publish(found)
  local methods = {}
  function methods.save(_, path)
    local is_saved, problem = core.unprofiled(pcall, save, found, path)
    if not is_saved then
      error(failure.kind(problem) and tostring(problem) or problem, 2)
    end
  end
  return setmetatable(found.profile, {
    __index = methods,
    __tostring = function()
      return core.unprofiled(text_with_notes, found)
    end,
  })
end

--- Writes the profiler's snapshot, unless it has not changed since the last call.
---@param profiler gcsim.CoreProfiler
---@param draft gcsim.Draft
---@return integer? live_bytes When it was taken.
---@return integer? saved_bytes The part of those that a snapshot can hold.
function outputs.write_snapshot(profiler, draft)
  local vm <close> = core.new()
  local live_bytes = core.import_snapshot(vm, profiler)
  if not live_bytes then
    return nil, nil
  end
  draft:write(function(file)
    local _, problem = failure.attempt(vm.save, vm, file)
    if problem then
      failure.input("%s: %s", draft.path, problem)
    end
  end)
  return live_bytes, vm:stats().bytes
end

return outputs
