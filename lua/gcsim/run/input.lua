--- A file that a user names: a V8 heap snapshot, a GarCoSim trace or Lua source. It can be read any
--- number of times, even when it is a pipe.
local core = require "gcsim.core"
local failure = require "gcsim.failure"

local inputs = {}

local BLOCK = 1 << 16
local FORMAT_OF_EXTENSION = { heapsnapshot = "snapshot", trace = "trace", lua = "lua" }

---@class gcsim.Input
---@field name string What messages call it.
---@field format "snapshot"|"trace"|"lua"|"json"
---@field file file*
---@field start integer Where the content starts in `file`, after any byte-order mark.
local Input = {}
Input.__index = Input

--- The format that a path's extension names, in any letter case.
---@param path string
---@return "snapshot"|"trace"|"lua"|nil
function inputs.format_of_path(path)
  return FORMAT_OF_EXTENSION[path:lower():match("%.(%a+)$")]
end

---@param name string
---@param head string
---@return "snapshot"|"trace"|"lua"
local function format_of_content(name, head)
  local text = head:match("%S.*") or failure.input("%s is empty", name)
  if text:find("^{") then
    return "snapshot"
  end
  return (text:find("^%%") or text:find("^[%a+-][ \t]+[%u#]%d")) and "trace" or "lua"
end

--- Goes on with `io`'s results, or raises its message.
local function checked(name, action, value, problem)
  if problem then
    failure.input("cannot %s %s: %s", action, name, problem)
  end
  return value
end

--- A pipe can be read only once, so its content moves to a file that vanishes when it is closed.
---@param head string What was already read.
function Input:spool(head)
  local action = "make a temporary copy of"
  local copy = checked(self.name, action, io.tmpfile())
  local block = head
  while block do
    checked(self.name, action, copy:write(block))
    block = checked(self.name, "read", self.file:read(BLOCK))
  end
  checked(self.name, action, copy:flush())
  self:close()
  self.file, self.start = copy, 0
end

---@param path string A path, or `-` for standard input.
---@param format? "json" If the caller knows it.
---@return gcsim.Input
function inputs.open(path, format)
  local name, file = "standard input", io.stdin
  if path ~= "-" then
    local opened, problem = io.open(path, "rb")
    name, file = path, opened or failure.input("cannot open %s", problem) --[[@as file*]]
  end
  local input = setmetatable({ name = name, file = file, start = file:seek() }, Input)
  local head = checked(name, "read", file:read(BLOCK)) or ""
  local text = head:gsub("^\u{FEFF}", "")
  if text:find("^.?\0") or text:find("^[^\t-\r -~]") then
    local advice = "unpack it if it is gzipped, or save it as UTF-8 if it is UTF-16"
    failure.input("%s is not plain text; %s", name, advice)
  end
  input.format = format or inputs.format_of_path(path) or format_of_content(name, text)
  if input.start then
    input.start = input.start + #head - #text
  else
    input:spool(text)
  end
  return input
end

---@return file*
function Input:rewind()
  checked(self.name, "read", self.file:seek("set", self.start))
  return self.file
end

---@return string
function Input:text()
  return checked(self.name, "read", self:rewind():read("a"))
end

--- Identifies the file by its content.
---@return string
function Input:digest()
  local block, digest = checked(self.name, "read", self:rewind():read(BLOCK)) or "", nil
  while block do
    digest = core.digest(block, digest)
    block = checked(self.name, "read", self.file:read(BLOCK))
  end
  return ("%016x"):format(digest)
end

--- Calls a method of a VM, and blames this file for its error.
---@param method function
---@param ... any
---@return any
function Input:blamed(method, ...)
  local value, problem, details = failure.attempt(method, ...)
  if problem then
    failure.blame(self.name, problem, details)
  end
  return value
end

--- Loads the snapshot or replays the trace.
---@param vm gcsim.VM
---@param cut? string|string[] The properties of a snapshot to clear.
function Input:fill(vm, cut)
  if self.format == "snapshot" then
    self:blamed(vm.load, vm, self:rewind(), { cut = cut })
  elseif self.format == "trace" then
    self:blamed(vm.replay, vm, self:rewind())
  else
    failure.input("%s: neither a heap snapshot nor a trace", self.name)
  end
end

--- Collects a VM that this file has filled.
---@param vm gcsim.VM
---@return integer survivors
function Input:collect(vm)
  return self:blamed(vm.collect, vm).live
end

function Input:close()
  if self.file ~= io.stdin then
    self.file:close()
  end
end

Input.__close = Input.close

return inputs
