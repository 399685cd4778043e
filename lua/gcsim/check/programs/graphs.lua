--- Graphs that come in every size. Each kind climbs from size to size for as long as the code under
--- test can afford it, which one that rescans the heap cannot for long.
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local graphs = {}

graphs.SIZES = { 20, 200, 1500, 10000, 110000, 1000000 }

local WIDE, MOST_TANGLED = 10000, 1500
local OVERRUN = 110000 -- more than any fixed capacity that a table is likely to be given
local LEAST_COST = 1000 -- instructions, which are counted so many at a time
local WORDS_EACH = 32 -- of a collector's heap

---@class gcsim.Graph
---@field title string
---@field routine string
---@field argument? any The routine's, after the size.
---@field of_pairs? boolean Whether it has no records.
---@field collects? boolean Whether its routine ends with a pause.
---@field limit integer The size that it should reach.
---@field may_overflow_above? integer The size beyond which recursion need not reach.
---@field for_collector boolean
---@field reached integer The largest size that has run.
---@field cost integer The instructions that this took, beyond those that any program takes.
---@field exponent number The power of the size by which the cost last grew.
local Graph = {}
Graph.__index = Graph

---@param depth integer
---@param role? "strategy"|"collector" Nil for a built-in configuration.
---@return gcsim.Graph[]
function graphs.all(depth, role)
  local for_collector = role == "collector"
  local length = math.min(WIDE, depth)
  local teeth = math.max(math.min(WIDE, depth - 2), 1) -- a branch is two deep
  local overrun = role and depth >= WIDE and OVERRUN -- a lower depth asks for a quick check
  local adopters = { "remembered slots", "adopters", overrun or length, 1, collects = true }
  return tables.map({
    { "deep lists", "list", depth, "right", of_pairs = true },
    { "deep lists", "list", depth, "left", of_pairs = true },
    { "wide records", "wide_record", overrun or WIDE },
    { "many roots", "many_roots", WIDE, of_pairs = true },
    { "backward lists", "backward_list", overrun or length, may_overflow_above = length },
    { "combs", "comb", teeth, "left", of_pairs = true },
    { "combs", "comb", teeth, "right", of_pairs = true },
    { "trees", "tree", length, of_pairs = true },
    { "tangles", "tangle", math.min(MOST_TANGLED, depth) },
    for_collector and adopters or nil,
  }, function(entry)
    entry.title, entry.routine, entry.limit, entry.argument = table.unpack(entry, 1, 4)
    entry.for_collector, entry.reached, entry.cost, entry.exponent = for_collector, 0, 0, 2
    return setmetatable(entry, Graph)
  end)
end

---@param size integer
---@return gcsim.Program
function Graph:program(size)
  local program = { title = self.title, options = {}, legal = true, large = size > graphs.SIZES[1] }
  program.operations = { { self.routine, size, self.argument } }
  program.operations[2] = not self.collects and { "collect" } or nil
  if self.for_collector then
    program.options.heap_size = 8 * WORDS_EACH * math.max(size, graphs.SIZES[1])
    tables.append(program.operations, { { "pop_all" }, { "collect" } })
  end
  return program
end

--- The instructions that the sizes so far promise for another.
---@param size integer
---@return number
function Graph:predict(size)
  return self.cost * (size / math.max(self.reached, 1)) ^ self.exponent
end

--- The next lower number that has one significant digit.
---@param size integer
---@return integer
local function rounder(size)
  local unit = 1
  while 10 * unit < size do
    unit = 10 * unit
  end
  return (size - 1) // unit * unit
end

--- The next size up, or the largest below it that is affordable.
---@param instructions number
---@return integer? size Nil if that is no larger than the last.
function Graph:next_size(instructions)
  local larger = tables.filter(graphs.SIZES, function(size)
    return size > self.reached
  end)
  local size = math.min(larger[1] or self.limit, self.limit)
  while size > self.reached and self:predict(size) > instructions do
    size = rounder(size)
  end
  return size > self.reached and size or nil
end

---@param size integer
---@param cost integer
function Graph:record(size, cost)
  cost = math.max(cost, LEAST_COST)
  if self.cost > 0 and size >= 2 * self.reached then
    self.exponent = math.max(math.log(cost / self.cost) / math.log(size / self.reached), 1)
  end
  self.reached, self.cost = size, cost
end

--- In words, the sizes that were not reached.
---@param all gcsim.Graph[]
---@return string[]
function graphs.left_out(all)
  local least = {}
  local titles = tables.distinct(all, function(graph)
    if graph.reached < graph.limit then
      least[graph.title] = math.min(least[graph.title] or graph.reached, graph.reached)
      return graph.title
    end
  end)
  return tables.map(titles, function(title)
    return ("%s above size %s"):format(title, units.count(least[title]))
  end)
end

return graphs
