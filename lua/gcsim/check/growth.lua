--- How the work and the Lua memory of a marker or a collector grow, from a graph of pairs to one
--- ten times its size.
local meters = require "gcsim.check.meter"
local units = require "gcsim.format.units"

local growth = {}

growth.LEAST_DEPTH = 1000 -- below this, a stack is too small to tell from noise

local LARGEST, LEAST = 1000, 20 -- the smaller size of the two
local LINEAR = 15 -- work of n log n grows by 13
local NOISE = 2048 -- bytes
local TIE = 512 -- bytes
local MOST_CONSTANT = 80000 -- bytes; a table with room for the whole graph needs more

--- A figure on the graph where it grew most.
---@class gcsim.Growth
---@field graph string
---@field n integer The smaller size.
---@field from integer The figure at n.
---@field to integer The figure at ten times n.
---@field factor number

---@class gcsim.Growths
---@field work gcsim.Growth In instructions.
---@field memory gcsim.Growth In bytes.

--- The samples of memory must cover all of a run, so its length is needed first. The search has
--- found that for the graph's largest size, and a rehearsal finds it for any other.
---@param search gcsim.FaultSearch
---@param graph gcsim.Graph
---@param size integer
---@return gcsim.Meter? meter Nil if the program failed.
local function measure(search, graph, size)
  local program, length = graph:program(size), graph.cost
  local is_known = math.abs(size - graph.reached) <= size // 10 and search.overhead <= length // 10
  if not is_known or search.cut_short > 0 then
    local rehearsal = meters.new()
    if search:try(program, rehearsal).fault then
      return nil
    end
    length = rehearsal.elapsed
  end
  local meter = meters.new(length, search.exam.path ~= nil)
  return not search:try(program, meter).fault and meter or nil
end

---@param graph gcsim.Graph
---@param n integer
---@param from integer
---@param to integer
---@param floor integer Smaller figures are noise, and count as this.
---@return gcsim.Growth
local function between(graph, n, from, to, floor)
  local factor = math.floor(10 * math.max(to, floor) / math.max(from, floor) + 0.5) / 10
  return { graph = graph.title, n = n, from = from, to = to, factor = factor }
end

--- The bytes by which a figure for memory is more than constant space allows.
---@param memory gcsim.Growth
---@return integer
local function excess(memory)
  return math.max(memory.to - memory.from - NOISE, memory.to - MOST_CONSTANT)
end

--- Several graphs often need the same table, and then a few stray bytes must not choose among them.
---@param memory gcsim.Growth
---@param worst gcsim.Growth
---@return boolean
local function is_worse(memory, worst)
  return excess(memory) > excess(worst) + TIE or excess(memory) > 0 and excess(worst) <= 0
end

---@param search gcsim.FaultSearch One that has found no fault. It may do so now.
---@return gcsim.Growths?
function growth.measure(search)
  local _ <close> = meters.take_collector()
  -- What the code does whatever the graph would hide how the rest grows.
  local worst, fixed = {}, measure(search, search.graphs[1], 1)
  if not fixed then
    return nil
  end
  for _, graph in ipairs(search.graphs) do
    if graph.of_pairs then
      local n = math.max(math.min((graph.reached + 2) // 10, LARGEST), LEAST)
      local small = measure(search, graph, n)
      local large = small and measure(search, graph, 10 * n)
      if not small or not large then
        return nil
      end
      local work = between(graph, n, small.work - fixed.work, large.work - fixed.work, small.tick)
      local memory = between(graph, n, small.bytes, large.bytes, NOISE)
      if not worst.work or work.factor > worst.work.factor then
        worst.work = work
      end
      if not worst.memory or is_worse(memory, worst.memory) then
        worst.memory = memory
      end
    end
  end
  return worst
end

---@param growths gcsim.Growths
---@return "linear"|"superlinear" time
---@return "constant"|"growing" space
function growth.classify(growths)
  local time = growths.work.factor <= LINEAR and "linear" or "superlinear"
  return time, excess(growths.memory) <= 0 and "constant" or "growing"
end

---@param figure gcsim.Growth
---@return string
local function sizes(figure)
  local n = figure.n
  return ("on %s from size %s to %s"):format(figure.graph, units.count(n), units.count(10 * n))
end

--- The evidence for each class, in words.
---@param growths gcsim.Growths
---@return { time: string, space: string }
function growth.describe(growths)
  local work, memory = growths.work, growths.memory
  local from, to = units.bytes(memory.from), units.bytes(memory.to)
  local is_set_aside = excess(memory) > 0 and memory.to - memory.from <= NOISE
  local cap = is_set_aside and ", and constant space is at most " .. units.bytes(MOST_CONSTANT)
    or ""
  return {
    time = ("work grows %.1f× %s"):format(work.factor, sizes(work)),
    space = ("Lua memory goes from %s to %s %s%s"):format(from, to, sizes(memory), cap),
  }
end

return growth
