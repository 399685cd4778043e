--- A grid has a value, or a list of values, for each option, and stands for every combination.
local configurations = require "gcsim.run.configuration"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local tables = require "gcsim.tables"

local grids = {}

local MAX_COMBINATIONS = 10000

local CHOICES = {}
for _, option in ipairs(core.option_list()) do
  CHOICES[option.name] = option.choices
end

--- The values for an option, with "all" spelt out.
---@param name string
---@param given any A value, or a list.
---@return any[]
function grids.values(name, given)
  local list, values = type(given) == "table" and given or { given }, {}
  if #list == 0 or #list ~= #tables.keys(list) then
    failure.usage("the grid's %s must be a value, or a list of at least one value", name)
  end
  for _, value in ipairs(list) do
    tables.append(values, value == "all" and CHOICES[name] or { value })
  end
  return values
end

---@param grid table
---@return boolean
function grids.has_list(grid)
  for _, values in pairs(grid) do
    if type(values) == "table" or values == "all" then
      return true
    end
  end
  return false
end

--- Every way to pick one value for each option. The last option varies fastest.
---@param grid table
---@return table[]
local function combinations(grid)
  local all = { {} }
  for _, name in ipairs(tables.keys(grid, configurations.ORDER)) do
    local values, longer = grids.values(name, grid[name]), {}
    if #all * #values > MAX_COMBINATIONS then
      failure.usage("the grid has more than %d combinations; split it", MAX_COMBINATIONS)
    end
    for _, combination in ipairs(all) do
      for _, value in ipairs(values) do
        longer[#longer + 1] = tables.merge(combination, { [name] = value })
      end
    end
    all = longer
  end
  return all
end

--- The combinations whose collector can use their strategy.
---@param grid table
---@param defaults table The scenario's options.
---@return table[] usable
---@return string[] conflicts Why the others were left out.
function grids.usable(grid, defaults)
  local conflicts = {}
  local usable = tables.filter(combinations(grid), function(options)
    local conflict = configurations.conflict(defaults, options)
    conflicts[#conflicts + 1] = conflict
    return not conflict
  end)
  conflicts = tables.unique(conflicts)
  if not usable[1] then
    failure.usage("nothing is left to compare: %s", table.concat(conflicts, "; "))
  end
  return usable, conflicts
end

--- The options that tell configurations apart. A `heap_size` can change the triggers too.
---@param plan gcsim.Configuration[]
---@return string[]
function grids.varying(plan)
  local first = plan[1]
  local names = tables.keys(tables.merge(first.options, first.chosen), configurations.ORDER)
  return tables.map(names, function(name)
    local field = tables.contains(configurations.TRIGGERS, name) and "options" or "chosen"
    for _, configuration in ipairs(plan) do
      if configuration[field][name] ~= first[field][name] then
        return name
      end
    end
  end)
end

return grids
