--- A file that a flag asks for. It is checked before the work that fills it, and stays as it was
--- until that work has succeeded.
local core = require "gcsim.core"
local failure = require "gcsim.failure"

local destinations = {}

local NO_SUCH_FILE, NOT_PERMITTED = 2, 13 -- ENOENT, EACCES

---@class gcsim.Destination
---@field path string
---@field stream? file* A pipe or a device stays open: its reader would take a close for the end.
local Destination = {}
Destination.__index = Destination

---@param identity string
---@param paths string[]
---@return string?
local function find_same(identity, paths)
  for _, path in ipairs(paths) do
    if core.file_identity(path == "-" and io.stdin or path) == identity then
      return path == "-" and "standard input" or path
    end
  end
end

---@param flag string For messages.
---@param path string
---@param in_use string[] The paths that the command reads or writes; `-` is standard input.
---@return gcsim.Destination
function destinations.claim(flag, path, in_use)
  if path == "" or path == "-" then
    failure.usage("%s takes the path of a file, not '%s'", flag, path)
  end
  local is_new = select(3, os.rename(path, path)) == NO_SUCH_FILE
  local file = failure.open_to_write(path, "ab")
  local identity = core.file_identity(file)
  if not identity then
    return setmetatable({ path = path, stream = file }, Destination)
  end
  local same = find_same(identity, in_use)
  file:close()
  if is_new then
    os.remove(path)
  end
  if same then
    failure.usage("%s %s would overwrite %s, which this command also uses", flag, path, same)
  end
  return setmetatable({ path = path }, Destination)
end

--- The text of a file, or a function that writes it.
---@alias gcsim.Contents string|fun(file: file*)

--- Writes and closes the file.
---@param file file*
---@param contents gcsim.Contents
function Destination:fill(file, contents)
  local unwritten
  if type(contents) == "function" then
    contents(file)
  else
    unwritten = select(2, file:write(contents))
  end
  local _, unclosed = file:close()
  if unwritten or unclosed then
    failure.input("cannot write %s: %s", self.path, unwritten or unclosed)
  end
end

--- A draft beside the file takes its place once it is whole, so a full disk destroys nothing.
---@param contents gcsim.Contents
function Destination:write(contents)
  if self.stream then
    return self:fill(self.stream, contents)
  end
  local path = core.real_path(self.path) or self.path
  local draft_path = ("%s.gcsim-%x"):format(path:match("^.*/") or "", core.now_ns())
  local draft, problem, reason = io.open(draft_path, "wb")
  if reason == NOT_PERMITTED then -- the folder is locked, and the file may not be
    return self:fill(failure.open_to_write(self.path, "wb"), contents)
  elseif draft then
    core.copy_permissions(draft, path)
    local ok, unfilled = pcall(self.fill, self, draft, contents)
    problem = ok and select(2, os.rename(draft_path, path)) or nil
    os.remove(draft_path)
    if not ok then
      error(unfilled, 0)
    end
  end
  if problem then
    failure.input("cannot write %s: %s", self.path, (problem:gsub("^.*: ", "")))
  end
end

return destinations
