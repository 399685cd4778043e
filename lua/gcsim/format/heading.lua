--- The lines above a table, which say what was run.
local configurations = require "gcsim.run.configuration"
local layout = require "gcsim.format.layout"
local tables = require "gcsim.tables"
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

---@param result gcsim.Result
---@return string
function heading.scenario(result)
  return result.scenario == "-" and "standard input" or result.scenario
end

--- The scenario and its parameters.
---@param result gcsim.Result
---@return string
function heading.title(result)
  local params = next(result.params) and " " .. heading.params(result.params) or ""
  return heading.scenario(result) .. params
end

--- Options such as "strategy stack, threshold 1,000".
---@param options table
---@param names string[]
---@return string
function heading.options(options, names)
  local phrases = tables.map(names, function(name)
    return name .. " " .. units.value(options[name])
  end)
  return table.concat(phrases, ", ")
end

--- The main options and any that were changed, as far as the results share them.
---@param results gcsim.Result[]
---@param omitted string[] Options that the table itself shows.
---@return string
function heading.shared_options(results, omitted)
  local first, defaults = results[1], configurations.new({}).options
  local shown = tables.map(tables.keys(first.options, configurations.ORDER), function(name)
    local value = units.value(first.options[name])
    for _, result in ipairs(results) do
      if units.value(result.options[name]) ~= value or tables.contains(omitted, name) then
        return nil
      end
    end
    local ignored = name == "threshold" and first.options.policy == "manual"
    return not ignored and (ALWAYS_SHOWN[name] or first.options[name] ~= defaults[name]) and name
      or nil
  end)
  return heading.options(first.options, shown)
end

--- The scenario, then the options that the results share.
---@param results gcsim.Result[]
---@param omitted string[]
---@return string
function heading.of(results, omitted)
  local title = heading.title(results[1])
  return layout.paragraph(title) .. layout.paragraph(heading.shared_options(results, omitted))
end

return heading
