--- A user's Lua file. It is read once and can be run many times, each time with globals of its own,
--- so that nothing leaks from one run to the next. This is hygiene, and no sandbox.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local inputs = require "gcsim.run.input"
local locale = require "gcsim.run.locale"
local tables = require "gcsim.tables"

local scripts = {}

local LOADING = {} -- stands for a module that has not returned
local SIGNATURES = { strategy = "function(heap)", collector = "function(mem, size)" }

---@class gcsim.Script
---@field name string What messages call it.
---@field text string
---@field folder? string Where it lies, with the last slash; nil if it came from no file.
---@field modules table<string, gcsim.Script> The files beside it that it has required.
---@field required table<string, true> The names of the installed ones that it has required.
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
---@param path? string
---@return gcsim.Script
function scripts.new(name, text, path)
  -- Like the interpreter, skip a `#!` line, but keep the line numbers.
  text = text:gsub("^#[^\r\n]*", "")
  local folder = path and (path:match("^.*/") or "")
  return setmetatable(
    { name = name, text = text, folder = folder, modules = {}, required = {} },
    Script
  )
end

---@param path string
---@param name? string What messages call it; by default its path.
---@return gcsim.Script
function scripts.read(path, name)
  local input <close> = inputs.open(path)
  return scripts.new(name or path, input:text(), path)
end

---@param globals table
---@return function
function Script:compile(globals)
  local chunk, problem = load(self.text, "@" .. self.name, "t", globals)
  return chunk or failure.input("%s", problem) --[[@as function]]
end

--- The names that some source gives to `require`, directly or through `pcall`.
---@param text string
---@return fun(): string?
function scripts.required_names(text)
  return text:gmatch("%f[%w_]require[%s(,]*[\"']([^\"'\n]+)[\"']")
end

--- Where a module of this name may lie beside the file.
---@param name string
---@return string[]
function Script:paths_beside(name)
  local stem = self.folder and self.folder .. name:gsub("%.", "/")
  return stem and { stem .. ".lua", stem .. "/init.lua" } or {}
end

--- The module of this name that lies beside the file, if there is one.
---@param name string
---@return gcsim.Script?
function Script:module(name)
  for _, path in ipairs(self:paths_beside(name)) do
    if not self.modules[name] and core.file_identity(path) then
      self.modules[name] = scripts.read(path)
    end
  end
  return self.modules[name]
end

--- Whether Lua's own `require` would find a module.
---@param name string
---@return boolean
local function is_installed(name)
  for _, search in ipairs(package.searchers) do
    if package.loaded[name] or type((search(name))) == "function" then
      return true
    end
  end
  return false
end

--- A `require` that also looks beside the file. What it finds there stays out of `package.loaded`,
--- where one student's `util` would stand in for the next one's.
---@param globals table
---@param beside_first? boolean
---@return fun(name: string): any, any
function Script:requirer(globals, beside_first)
  local loaded = {}
  return function(name)
    local is_name = type(name) == "string"
    local module = is_name and (beside_first or not is_installed(name)) and self:module(name)
    if not module and is_name and is_installed(name) then
      self.required[name] = true
      return require(name)
    elseif not module then
      error(select(2, pcall(require, name)), 2) -- Lua's own message, at the user's line
    elseif loaded[name] == LOADING then
      error(("module '%s' is required in a circle, or failed to load before"):format(name), 2)
    elseif loaded[name] == nil then
      loaded[name] = LOADING
      local value = module:compile(globals)(name, module.name)
      loaded[name] = value == nil or value
    end
    return loaded[name]
  end
end

--- Runs the file afresh.
---@param beside_first? boolean Whether a module beside it hides an installed one of that name.
---@return any value What the file returns.
function Script:run(beside_first)
  local globals = setmetatable({}, { __index = _G })
  globals._G, globals.require = globals, self:requirer(globals, beside_first)
  local _ <close> = locale.keep()
  return failure.call_users(self.name, self:compile(globals))
end

--- Runs afresh a file that holds the value of an option.
---@param option "strategy"|"collector"
---@return function
function Script:returned_function(option)
  local value = self:run(true)
  if type(value) ~= "function" then
    local advice = ("a %s's file ends with `return %s ... end`"):format(option, SIGNATURES[option])
    failure.input("%s returns %s, but %s", self.name, type(value), advice)
  end
  return value
end

--- Identifies the content of the file, and of the Lua modules that it requires, wherever they lie.
--- Reading their sources also finds those that are required only later, or were loaded before.
---@return string
function Script:digest()
  local texts, seen = { self.text }, {}
  local function add(name)
    if seen[name] or (name .. "."):find("^gcsim%.") then
      return
    end
    seen[name] = true
    local beside, path = self:module(name), package.searchpath(name, package.path)
    texts[#texts + 1] = beside and beside.text
    if path and not (beside and core.file_identity(beside.name) == core.file_identity(path)) then
      local file <close> = io.open(path, "rb")
      texts[#texts + 1] = file and file:read("a")
    end
  end
  tables.map(tables.keys(tables.merge(self.required, self.modules)), add)
  local digest
  for _, text in ipairs(texts) do
    digest = core.digest(text, digest)
    for name in scripts.required_names(text) do
      add(name)
    end
  end
  return ("%016x"):format(digest)
end

return scripts
