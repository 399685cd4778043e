--- Writes files. A file stays as it was until what replaces it is whole, and nothing is left behind
--- if the process ends before then. src/binding/draft.h says how.
local core = require "gcsim.core"
local failure = require "gcsim.failure"

local files = {}

--- The text of a file, or a function that writes it.
---@alias gcsim.Contents string|fun(file: file*)

---@class gcsim.Draft
---@field path string
---@field file file*
local Draft = {}
Draft.__index = Draft

---@param path string
---@param value any
---@param problem? string
---@return any value
local function checked(path, value, problem)
  return value or failure.input("cannot write %s: %s", path, problem)
end

--- Fails at once if the file cannot be written. A later change of folder does not matter.
---@param path string
---@return gcsim.Draft
function files.draft(path)
  if path:find("\0", 1, true) then
    failure.usage("a path holds no zero byte")
  end
  return setmetatable({ path = path, file = checked(path, core.open_draft(path)) }, Draft)
end

--- Puts what was written to `self.file` in the place of the file. It fails if any write did.
function Draft:keep()
  checked(self.path, core.keep_draft(self.file))
end

--- Fills the draft and keeps it.
---@param contents gcsim.Contents
function Draft:write(contents)
  local file <close> = self.file
  if type(contents) == "function" then
    contents(file)
  else
    checked(self.path, file:write(contents))
  end
  self:keep()
end

--- Drops the draft, unless it was kept.
function Draft:__close()
  local _ <close> = self.file
end

---@param path string
---@param contents gcsim.Contents
function files.write(path, contents)
  files.draft(path):write(contents)
end

--- Makes a folder, and those above it that are missing.
---@param path string
function files.make_folder(path)
  for after_name in path:gmatch("[^/]+()") do
    local _, problem = core.make_folder(path:sub(1, after_name - 1))
    if problem then
      failure.input("cannot make the folder %s: %s", path, problem)
    end
  end
end

return files
