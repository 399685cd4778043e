--- Writes a failing program as a scenario file.
local configurations = require "gcsim.run.configuration"
local routines = require "gcsim.check.programs.routines"
local tables = require "gcsim.tables"

local writer = {}

local FIND_OBJECT = [[
local function object(id)
  for obj in vm:objects() do
    if vm:id(obj) == id then
      return obj
    end
  end
end]]

---@param value any
---@return string
local function literal(value)
  if value == math.huge then
    return "math.huge"
  end
  return type(value) == "string" and ("%q"):format(value) or tostring(value)
end

--- Names the objects that are used again a, b, c and so on.
---@param program gcsim.Operation[]
---@return table<any, string>
local function name_variables(program)
  local used, variables, count = {}, {}, 0
  for _, operation in ipairs(program) do
    for _, argument in ipairs(operation) do
      used[type(argument) == "table" and argument[1]] = true
    end
  end
  for _, operation in ipairs(program) do
    if operation.name and used[operation.name] then
      local letter = string.char(("a"):byte() + count % 26)
      variables[operation.name], count = letter .. (count < 26 and "" or count // 26), count + 1
    end
  end
  return variables
end

--- A line of Lua for each operation. An object that none of them made is written `?`.
---@param program gcsim.Operation[]
---@return string[]
function writer.lines(program)
  local variables = name_variables(program)
  return tables.map(program, function(operation)
    local verb = operation[1]
    local arguments = { routines[verb] and "vm" or nil }
    for position = 2, #operation do
      local argument = operation[position] or nil
      arguments[#arguments + 1] = type(argument) == "table" and (variables[argument[1]] or "?")
        or literal(argument)
    end
    local variable = variables[operation.name]
    return ("%s%s%s(%s)"):format(
      variable and "local " .. variable .. " = " or "",
      routines[verb] and "" or "vm:",
      verb,
      table.concat(arguments, ", ")
    )
  end)
end

--- The text of a routine, from the file that defines it.
---@param routine function
---@return string
local function source_of(routine)
  local info, lines = debug.getinfo(routine, "S"), {}
  for line in io.lines(info.source:sub(2)) do
    lines[#lines + 1] = line
  end
  return table.concat(lines, "\n", info.linedefined, info.lastlinedefined)
end

--- The routines that a program calls, each once.
---@param program gcsim.Program
---@return function[]
local function routines_in(program)
  return tables.distinct(program.operations, function(operation)
    return routines[operation[1]]
  end)
end

--- What each of those does, for a reader who has only the program's lines.
---@param program gcsim.Program
---@return string[]
function writer.legend(program)
  return tables.map(routines_in(program), function(routine)
    return ("-- %s: %s"):format(source_of(routine):match("^local function (.-) %-%- ([^\n]*)"))
  end)
end

---@param fault gcsim.Fault
---@return string
local function body(fault)
  local lines = writer.lines(fault.program.operations)
  if fault.claim then
    lines[#lines + 1] = fault.claim:find("object(", 1, true) and FIND_OBJECT or nil
    lines[#lines + 1] = ("assert(%s, %q)"):format(fault.claim, fault.message)
  end
  return (table.concat(lines, "\n"):gsub("[^\n]+", "    %0"))
end

---@param fault gcsim.Fault
---@return string
function writer.scenario(fault)
  local program = fault.program --[[@as gcsim.Program]]
  local parts =
    { "-- Found by gcsim check. It fails with:", "-- " .. fault.message:gsub("%c+", "\n-- ") }
  for _, routine in ipairs(routines_in(program)) do
    parts[#parts + 1] = "\n" .. source_of(routine)
  end
  local options = tables.map(tables.keys(program.options, configurations.ORDER), function(name)
    return ("%s = %s"):format(name, literal(program.options[name]))
  end)
  parts[#parts + 1] = ("\nreturn {\n  description = %q,"):format("Shrunk from: " .. program.title)
  parts[#parts + 1] = options[1] and ("  options = { %s },"):format(table.concat(options, ", "))
  parts[#parts + 1] = fault.stopped and "  guard = true, -- stops the code as gcsim check did"
    or nil
  parts[#parts + 1] = ("  run = function(vm)\n%s\n  end,\n}\n"):format(body(fault))
  return table.concat(parts, "\n")
end

return writer
