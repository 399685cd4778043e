--- A file that a flag asks for. It is opened before the work that fills it, so that a wrong path
--- costs no time.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local files = require "gcsim.files"

local destinations = {}

--- Equal for every path to one file, though that may not exist yet. Nil for a pipe or a device.
---@param path string
---@return string?
local function identity_of(path)
  if path == "-" then
    return core.file_identity(io.stdin)
  end
  local real_path, exists = core.real_path(path)
  return not exists and real_path or core.file_identity(path)
end

---@param flag string For messages.
---@param path string
---@param in_use string[] The paths that the command reads or writes; `-` is standard input.
---@return gcsim.Draft
function destinations.claim(flag, path, in_use)
  if path == "" or path == "-" then
    failure.usage("%s takes the path of a file, not '%s'", flag, path)
  end
  local draft, identity = files.draft(path), identity_of(path)
  for _, other in ipairs(in_use) do
    if identity and identity == identity_of(other) then
      other = other == "-" and "standard input" or other
      failure.usage("%s %s would overwrite %s, which this command also uses", flag, path, other)
    end
  end
  return draft
end

return destinations
