--- A user's Lua file. It is read once and can be run many times, each time with globals of its own,
--- so that nothing leaks from one run to the next. This is hygiene, and no sandbox.
local failure = require "gcsim.failure"
local inputs = require "gcsim.run.input"

local scripts = {}

---@class gcsim.Script
---@field name string What messages call it.
---@field text string
local Script = {}
Script.__index = Script

--- Whether a value is the path of a Lua file.
---@param value any
---@return boolean
function scripts.is_path(value)
  return type(value) == "string" and inputs.format_of_path(value) == "lua"
end

---@param name string
---@param text string
---@return gcsim.Script
function scripts.new(name, text)
  -- Like the interpreter, skip a byte-order mark and a `#!` line, but keep the line numbers.
  text = text:gsub("^\u{FEFF}", ""):gsub("^#[^\r\n]*", "")
  return setmetatable({ name = name, text = text }, Script)
end

---@param path string
---@param name? string What messages call it; by default its path.
---@return gcsim.Script
function scripts.read(path, name)
  local input <close> = inputs.open(path)
  return scripts.new(name or path, input:text())
end

--- Runs the file afresh.
---@return any value What the file returns.
function Script:run()
  local globals = setmetatable({}, { __index = _G })
  globals._G = globals
  local chunk, problem = load(self.text, "@" .. self.name, "t", globals)
  if not chunk and self.text:find("\0", 1, true) then
    failure.input("%s is not Lua source in UTF-8; save it again as that", self.name)
  elseif not chunk then
    failure.input("%s", problem)
  end
  ---@cast chunk function
  return (chunk())
end

--- Runs afresh a file that holds a mark strategy.
---@return function
function Script:strategy()
  local strategy = self:run()
  if type(strategy) ~= "function" then
    local advice = "a strategy's file ends with `return function(heap) ... end`"
    failure.input("%s returns %s, but %s", self.name, type(strategy), advice)
  end
  return strategy
end

return scripts
