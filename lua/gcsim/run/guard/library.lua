--- Lua's standard library, on loan to a user's code. Some functions are stand-ins meanwhile, and
--- whatever the code changes is put back. This is hygiene, and no sandbox.
local library = {}

local next, rawset, setmetatable = next, rawset, debug.setmetatable

local SHARED = { _G, coroutine, debug, io, math, os, package, package.loaded, string, table, utf8 }

---@class gcsim.Loan
---@field copies table<table, table> What each shared table held.
---@field metatables table<table, table?>
---@field files file*[] The default input and output.
---@field null? file*
local Loan = {}
Loan.__index = Loan

--- From now on the input is empty, and what is printed is dropped.
function Loan:mute()
  self.null = assert(io.open("/dev/null", "r+"))
  rawset(_G, "print", function() end)
  for _, name in ipairs { "stdin", "stdout", "stderr" } do
    rawset(io, name, self.null)
  end
  io.input(self.null)
  io.output(self.null)
end

function Loan:__close()
  for shared, copy in next, self.copies do
    setmetatable(shared, self.metatables[shared])
    for key in next, shared do
      rawset(shared, key, copy[key])
    end
    for key, value in next, copy do
      rawset(shared, key, value)
    end
  end
  io.input(self.files[1])
  io.output(self.files[2])
  if io.type(self.null) == "file" then
    self.null:close()
  end
end

--- The loan ends when the result is closed.
---@param stand_ins table<table, table<string, function>> For each shared table, by name.
---@return gcsim.Loan
function library.lend(stand_ins)
  local self = { copies = {}, metatables = {}, files = { io.input(), io.output() } }
  for _, shared in ipairs(SHARED) do
    local copy = {}
    for key, value in next, shared do
      copy[key] = value
    end
    self.copies[shared], self.metatables[shared] = copy, getmetatable(shared)
    for name, stand_in in pairs(stand_ins[shared] or {}) do
      shared[name] = stand_in
    end
  end
  return setmetatable(self, Loan)
end

return library
