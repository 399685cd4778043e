-- A VM for examples that are worked by hand: records without slots, and where they lie.
local gcsim = require "gcsim"
local tables = require "gcsim.tables"
local union = require "spec.support.union"

local Example = {}
Example.__index = Example

function Example:__close()
  self.vm:close()
end

-- Makes records of these sizes, which stay on the stack. Returns their addresses.
function Example:keep(...)
  return tables.map({ ... }, function(size)
    return self.vm:address(self.vm:push_record(0, size))
  end)
end

-- Makes one that is garbage at once.
function Example:drop(size)
  self.vm:push_record(0, size)
  self.vm:pop()
end

-- Makes a record of 128 bytes for each character: "#" stays, and "." is garbage. With ":", 16 of
-- those bytes stay. Spaces only set the blocks apart.
function Example:lines(picture)
  for line in picture:gmatch("%S") do
    local kept = line == "#" and 128 or line == ":" and 16 or 0
    if kept > 0 then
      self:keep(kept)
    end
    if kept < 128 then
      self:drop(128 - kept)
    end
  end
end

-- The addresses of the stack's objects, from its bottom.
function Example:addresses()
  local list = {}
  for depth = self.vm:height(), 1, -1 do
    list[#list + 1] = self.vm:address(self.vm:peek(depth))
  end
  return list
end

-- The kinds of the pauses that `f(...)` starts, as one string.
function Example:pauses_in(f, ...)
  local kinds = {}
  self.vm:on_collect(function(record)
    kinds[#kinds + 1] = record.kind
  end)
  f(...)
  return table.concat(kinds, " ")
end

-- Makes garbage, in records of 128 bytes, until there have been so many more pauses.
function Example:next_pauses(count)
  local wanted = self.vm:stats().pauses + count
  return self:pauses_in(function()
    while self.vm:stats().pauses < wanted do
      self:drop(128)
    end
  end)
end

-- Ten Immix blocks of eight lines, unless the options say otherwise. With `false`, no heap_size.
return function(collector, options)
  local all = union(
    { collector = collector, heap_size = 10240, block_size = 1024, line_size = 128, verify = true },
    options
  )
  all.heap_size = all.heap_size or nil
  return setmetatable({ vm = gcsim.new(all) }, Example)
end
