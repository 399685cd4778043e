--- Two versions of Lua's global state: gcsim's, and that of the code under guard, which may change
--- the standard library as it likes. This is hygiene, and no sandbox.

-- All that runs while the other version is in place.
local next, rawget, rawset, rawequal = next, rawget, rawset, rawequal
local get_metatable, set_metatable = debug.getmetatable, debug.setmetatable
local input, output, collectgarbage = io.input, io.output, collectgarbage

local globals = {}

local SHARED = { _G, coroutine, debug, io, math, os, package, string, table, utf8 }
SHARED[#SHARED + 1] = package.loaded
SHARED[#SHARED + 1] = package.preload
SHARED[#SHARED + 1] = get_metatable("")
SHARED[#SHARED + 1] = get_metatable(io.stdin).__index

--- A value for one key of a shared table.
---@alias gcsim.Change [table, any, any]

---@class gcsim.Globals
---@field ours table<table, table> A copy of each shared table.
---@field our_metatables table<table, table?>
---@field our_files file*[]
---@field collecting boolean
---@field changes gcsim.Change[] How theirs differ.
---@field their_metatables table<table, table?>
---@field null? file* Their input and output, if they are muted.
local Globals = {}
Globals.__index = Globals

---@param changes gcsim.Change[] What their version starts with.
---@param muted? boolean
---@return gcsim.Globals
function globals.new(changes, muted)
  local null = muted and assert(io.open("/dev/null", "r+")) or nil
  local self = { ours = {}, our_metatables = {}, their_metatables = {}, null = null }
  for _, shared in ipairs(SHARED) do
    local copy = {}
    for key, value in next, shared do
      copy[key] = value
    end
    self.ours[shared], self.our_metatables[shared] = copy, get_metatable(shared)
    self.their_metatables[shared] = get_metatable(shared)
  end
  self.our_files, self.collecting = { input(), output() }, collectgarbage("isrunning")
  self.changes = null
      and {
        { _G, "print", function() end },
        { io, "stdin", null },
        { io, "stdout", null },
        { io, "stderr", null },
        table.unpack(changes),
      }
    or changes
  return setmetatable(self, Globals)
end

function Globals:use_theirs()
  if io.type(self.null) == "file" then
    input(self.null)
    output(self.null)
  end
  for _, change in next, self.changes do
    rawset(change[1], change[2], change[3])
  end
  for _, shared in next, SHARED do
    set_metatable(shared, self.their_metatables[shared])
  end
end

function Globals:use_ours()
  local changes = {}
  for shared, ours in next, self.ours do
    for key, value in next, shared do
      if not rawequal(ours[key], value) then
        changes[#changes + 1] = { shared, key, value }
        rawset(shared, key, ours[key])
      end
    end
    for key, value in next, ours do
      if rawget(shared, key) == nil then
        changes[#changes + 1] = { shared, key, nil }
        rawset(shared, key, value)
      end
    end
    self.their_metatables[shared] = get_metatable(shared)
    set_metatable(shared, self.our_metatables[shared])
  end
  self.changes = changes
  input(self.our_files[1])
  output(self.our_files[2])
  if self.collecting and not collectgarbage("isrunning") then
    collectgarbage("restart")
  end
end

function Globals:__close()
  if io.type(self.null) == "file" then
    self.null:close()
  end
end

return globals
