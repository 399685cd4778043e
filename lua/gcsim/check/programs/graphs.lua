--- Graphs that come in every size. Each kind climbs from size to size for as long as the code under
--- test can afford it, which one that rescans the heap cannot for long.
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local graphs = {}

graphs.SIZES = { 20, 200, 1500, 10000, 100000, 1000000 }

local WIDEST, MOST_TANGLED = 10000, 1500
local BUDGET, BUDGET_EACH = 3000000, 400 -- instructions for one graph, and for each unit of size
local WORDS_EACH = 32 -- of a collector's heap

---@class gcsim.Graph
---@field title string
---@field routine string
---@field slot? "left"|"right"
---@field of_pairs? boolean Whether it has no records.
---@field limit integer The size that it should reach.
---@field for_collector boolean
---@field reached integer The largest size that has run.
---@field at_its_budget? boolean Whether it has had to settle for less than was wanted.
---@field cost integer The instructions that this took.
---@field exponent number The power of the size by which the cost last grew.
local Graph = {}
Graph.__index = Graph

---@param depth integer
---@param for_collector boolean
---@return gcsim.Graph[]
function graphs.all(depth, for_collector)
  local length = math.min(WIDEST, depth)
  local teeth = math.max(math.min(WIDEST, depth - 2), 1) -- a branch is two deep
  return tables.map({
    { "deep lists", "list", depth, slot = "right", of_pairs = true },
    { "deep lists", "list", depth, slot = "left", of_pairs = true },
    { "wide records", "wide_record", WIDEST },
    { "many roots", "many_roots", WIDEST, of_pairs = true },
    { "backward lists", "backward_list", length },
    { "combs", "comb", teeth, slot = "left", of_pairs = true },
    { "combs", "comb", teeth, slot = "right", of_pairs = true },
    { "trees", "tree", length, of_pairs = true },
    { "tangles", "tangle", math.min(MOST_TANGLED, depth) },
  }, function(entry)
    entry.title, entry.routine, entry.limit = table.unpack(entry)
    entry.for_collector, entry.reached, entry.cost, entry.exponent = for_collector, 0, 0, 2
    return setmetatable(entry, Graph)
  end)
end

---@param size integer
---@return gcsim.Program
function Graph:program(size)
  local program = { title = self.title, options = {}, legal = true, large = size > graphs.SIZES[1] }
  program.operations = { { self.routine, size, self.slot }, { "collect" } }
  if self.for_collector then
    program.options.heap_size = 8 * WORDS_EACH * math.max(size, graphs.SIZES[1])
    tables.append(program.operations, { { "pop_all" }, { "collect" } })
  end
  return program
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

--- The largest size up to `wanted` that the costs so far promise to be affordable.
---@param wanted integer
---@return integer? size Nil if that is no larger than the last.
function Graph:affordable(wanted)
  local size = math.min(wanted, self.limit)
  while size > self.reached and not self.at_its_budget do
    local growth = (size / math.max(self.reached, 1)) ^ self.exponent
    if self.cost * growth <= BUDGET + BUDGET_EACH * size then
      self.at_its_budget = size < math.min(wanted, self.limit)
      return size
    end
    size = rounder(size)
  end
end

---@param size integer
---@param cost integer
function Graph:record(size, cost)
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
