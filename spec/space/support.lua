local core = require "gcsim.core"
local tables = require "gcsim.tables"

local support = {}

-- Every collector, with each allocator that makes a difference to it.
support.configurations = {}
for _, collector in ipairs(core.catalog().collectors) do
  for _, option in ipairs(core.option_list()) do
    for index, allocator in ipairs(option.name == "allocator" and option.choices or {}) do
      if index == 1 or tables.contains(collector.options, "allocator") then
        table.insert(support.configurations, {
          name = collector.name .. (collector.moves and "" or " with " .. allocator),
          collector = collector.name,
          allocator = allocator,
          traits = collector,
        })
      end
    end
  end
end

-- Those of them that lay their blocks out in one of the classic ways, which model.lua knows.
support.classic = tables.map(support.configurations, function(configuration)
  local traits = configuration.traits
  return (traits.compacts or not traits.moves) and configuration or nil
end)

-- The address of each object, by its id or by what `key_of` makes of it.
function support.addresses(vm, key_of)
  local addresses = {}
  for obj in vm:objects() do
    addresses[(key_of or vm.id)(vm, obj)] = vm:address(obj)
  end
  return addresses
end

function support.sum(list)
  local total = 0
  for _, value in ipairs(list) do
    total = total + value
  end
  return total
end

function support.one_of(...)
  return (select(math.random(select("#", ...)), ...))
end

-- Mostly small, with some around each size at which a rule changes.
function support.random_size()
  local edge = ({ 2048, 4096, 8192 })[math.random(30)]
  return edge and edge + math.random(-20, 20) or math.random(0, math.random(3) == 1 and 700 or 90)
end

return support
