--- The lines above a table, which say what was run.
local configurations = require "gcsim.run.configuration"
local layout = require "gcsim.format.layout"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local heading = {}

local ALWAYS_SHOWN = { collector = true, strategy = true, policy = true, threshold = true }

--- Parameters as one would type them, such as "n=100000 shape=tree".
---@param params table
---@return string
function heading.params(params)
  local assignments = {}
  for _, name in ipairs(tables.keys(params)) do
    local is_list = name == "cut" and type(params.cut) == "table"
    for _, value in ipairs(is_list and params.cut or { params[name] }) do
      table.insert(
        assignments,
        ("%s=%s"):format(name, math.type(value) and value or units.value(value))
      )
    end
  end
  return table.concat(assignments, " ")
end

---@param result { scenario: string }
---@return string
function heading.scenario(result)
  return result.scenario == "-" and "standard input" or result.scenario
end

--- The scenario and its parameters.
---@param result { scenario: string, params: table }
---@return string
function heading.title(result)
  local params = next(result.params) and " " .. heading.params(result.params) or ""
  return heading.scenario(result) .. params
end

--- The value of an option. A size is exact, so that no two sizes read alike.
---@param options table
---@param name string
---@return string
function heading.value(options, name)
  local value = options[name]
  if name:find("_size$") and math.type(value) and value ~= math.huge then
    return units.exact_bytes(value)
  end
  return value == nil and "none" or units.value(value)
end

--- The same, but a heap that was given as a multiple is named by that.
---@param result gcsim.Result
---@param name string
---@return string
function heading.chosen_value(result, name)
  return name == "heap_size" and result.heap_multiple and ("%gx"):format(result.heap_multiple)
    or heading.value(result.options, name)
end

--- Options such as "strategy stack, threshold 1,000".
---@param options table
---@param names string[]
---@return string
function heading.options(options, names)
  local phrases = tables.map(names, function(name)
    return name .. " " .. heading.value(options, name)
  end)
  return table.concat(phrases, ", ")
end

--- A result's options, as a row of a table names them.
---@param result gcsim.Result
---@param names string[]
---@return string
function heading.choice(result, names)
  local phrases = tables.map(names, function(name)
    return name .. " " .. heading.chosen_value(result, name)
  end)
  return table.concat(phrases, ", ")
end

--- Whether an option says something about a run: it is a main one, or was changed.
---@param options table
---@param name string
---@param defaults table
---@return boolean
local function is_telling(options, name, defaults)
  if name == "threshold" and options.policy == "manual" then
    return false
  elseif (name == "threshold" or name == "policy") and options.threshold == math.huge then
    return name == "policy" and options.policy ~= defaults.policy or not options.heap_size
  elseif name == "strategy" then
    return not configurations.is_lua(options.collector)
  elseif name == "allocator" then
    return traits.has_heap_size(options) and traits.uses_allocator(options)
  end
  return ALWAYS_SHOWN[name] or options[name] ~= defaults[name]
end

--- The main options and any that were changed, as far as the results share them.
---@param results { options: table }[]
---@param omitted string[] Options that the table itself shows.
---@return string
function heading.shared_options(results, omitted)
  local first, defaults = results[1].options, configurations.new({}).options
  local shown = tables.filter(tables.keys(first, configurations.ORDER), function(name)
    local tells = false
    for _, result in ipairs(results) do
      if heading.value(result.options, name) ~= heading.value(first, name) then
        return false
      end
      tells = tells or is_telling(result.options, name, defaults)
    end
    return tells and not tables.contains(omitted, name)
  end)
  return heading.options(first, shown)
end

--- The scenario, then the options that the results share.
---@param results gcsim.Result[]
---@param omitted string[]
---@return string
function heading.of(results, omitted)
  local title, shared = heading.title(results[1]), heading.shared_options(results, omitted)
  return layout.paragraph(title) .. (shared == "" and "" or layout.paragraph(shared))
end

return heading
