--- A flag for each option of `gcsim.new`. This turns their text into values; the core judges those.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local grids = require "gcsim.run.grid"
local numbers = require "gcsim.cli.numbers"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"

local flags = {}

local BOOLEANS = { ["true"] = true, yes = true, on = true, ["1"] = true }
BOOLEANS = tables.merge(BOOLEANS, { ["false"] = false, no = false, off = false, ["0"] = false })

local OPTIONS = core.option_list()

-- What the command adds to an option of the VM.
local ADDITIONS = {
  collector = "; or a .lua file",
  strategy = "; or a .lua file",
  heap_size = ", such as 64MB, or 2x for twice the smallest that a compacting collector needs",
  unit = " (such as 64MB or 64MiB)",
}

---@param option string
---@return string
local function flag_of(option)
  return "--" .. option:gsub("_", "-")
end

---@param list string
---@return string[]
local function split(list)
  local items = {}
  for item in (list .. ","):gmatch("%s*(.-)%s*,") do
    items[#items + 1] = item
  end
  return items
end

--- Rewrites as `--flag=value` the two forms that argparse would misread: a switch, whose value is
--- optional, and a negative number, which looks like a flag.
---@param argv string[]
---@return string[]
function flags.join_values(argv)
  local switches = { ["--tape"] = true }
  for _, option in ipairs(OPTIONS) do
    switches[flag_of(option.name)] = option.kind == "BOOL"
  end
  local joined, at = {}, 1
  while argv[at] do
    local word, following = argv[at], argv[at + 1] or ""
    local is_boolean = BOOLEANS[split(following)[1]:lower()] ~= nil
    if
      switches[word] and is_boolean or word:find("^%-%-[%w_-]+$") and following:find("^%-%.?%d")
    then
      word, at = word .. "=" .. following, at + 1
    elseif switches[word] then
      word = word .. "=true"
    end
    joined[#joined + 1], at = word, at + 1
  end
  return joined
end

--- Declares the flags on an argparse command.
---@param command table
---@param title? string The heading of their part of the help.
function flags.add(command, title)
  local declared = tables.map(OPTIONS, function(option)
    local name, kind = option.name, option.kind == "BOOL" and "[BOOL]" or option.kind
    local choices = option.choices and ": " .. table.concat(option.choices, ", ") or ""
    local help = option.help .. choices .. (ADDITIONS[name] or "") .. "."
    return command:option(flag_of(name), help):hidden_name("--" .. name):argname(kind):count("*")
  end)
  command:group(title or "Options of the VM", table.unpack(declared))
end

---@param what string The flag, for the message.
---@param text string
---@return number
---@return boolean? is_size
function flags.number(what, text)
  local value, is_size = numbers.parse(text)
  if not value then
    failure.usage("%s takes a number, such as 1000, 100_000, 1e5 or 100k, not '%s'", what, text)
  end
  ---@cast value number
  return value, is_size
end

---@param what string The flag, for the message.
---@param text string
---@return boolean
function flags.boolean(what, text)
  local value = BOOLEANS[text:lower()]
  if value == nil then
    failure.usage("%s takes true or false, not '%s'", what, text)
  end
  return value --[[@as boolean]]
end

---@param flag string
---@param kind string
---@param text string
---@param in_bytes boolean
---@return any
local function value_of(flag, kind, text, in_bytes)
  if kind == "NAME" then
    return text
  elseif kind == "BOOL" then
    return flags.boolean(flag, text)
  elseif kind == "BYTES" then
    return sizes.multiple(text) and text
      or numbers.parse(text)
      or failure.usage(
        "%s takes a size or a multiple, such as 64kB, 1.5MiB or 2x, not '%s'",
        flag,
        text
      )
  end
  local value, is_size = flags.number(flag, text)
  if is_size and kind ~= "SIZE" then
    failure.usage("%s takes a plain number, not a size such as %s", flag, text)
  elseif is_size and not in_bytes then
    failure.usage("%s counts objects; for %s, add --unit bytes", flag, text)
  end
  return value
end

--- The options that the flags give: a value, or a list where a flag has several.
---@param args table What argparse parsed.
---@param defaults? table The scenario's options.
---@return table
function flags.grid(args, defaults)
  local in_bytes = (args.unit[1] and table.concat(args.unit) or (defaults or {}).unit) == "bytes"
  local grid = {}
  for _, option in ipairs(OPTIONS) do
    local name, kind = option.name, option.kind
    if args[name] and args[name][1] then
      local flag, list = flag_of(name), table.concat(args[name], ",")
      if kind ~= "NAME" and list:find("%d,0%d%d") then
        failure.usage("%s %s: commas separate values, so write 10000, 10_000 or 10k", flag, list)
      end
      local values = tables.map(split(list), function(text)
        return value_of(flag, kind, text, in_bytes)
      end)
      values = grids.values(name, values)
      grid[name] = #values > 1 and values or values[1]
    end
  end
  return grid
end

--- The options of one configuration, as `gcsim.run.configuration` takes them.
---@param args table What argparse parsed.
---@param defaults? table The scenario's options.
---@return table
function flags.options(args, defaults)
  local options = flags.grid(args, defaults)
  for _, name in ipairs(tables.keys(options)) do
    if type(options[name]) == "table" then
      failure.usage("%s takes one value here; gcsim compare takes a list", flag_of(name))
    end
  end
  return options
end

return flags
