--- Runs the programs in order until one fails: the directed ones and the smallest graphs, the
--- random ones, and then the graphs at each larger size. Those that would be slow come last, and
--- share out what is left of the budget.
local directed = require "gcsim.check.programs.directed"
local graphs = require "gcsim.check.programs.graphs"
local kinds = require "gcsim.check.programs.kinds"
local random = require "gcsim.check.programs.random"
local tables = require "gcsim.tables"
local trials = require "gcsim.check.trial"
local units = require "gcsim.format.units"
local watchdogs = require "gcsim.run.guard.watchdog"

local searches = {}

-- A collector's heaps, in words. Halves and quarters of the odd sizes leave a remainder.
local HEAPS_TO_FILL, USUAL_HEAP, LARGEST_HEAP_TO_FILL = { 64, 65, 67, 256 }, 256, 16384

local QUICK, QUICK_EACH = 3000000, 400 -- instructions for a quick graph, and for each unit of size
local FOR_SHRINKING = 1 / 4 -- of the budget, which slow graphs leave
local LEEWAY = 4 -- how many times its predicted cost a graph may run with no progress

---@class gcsim.FaultSearch
---@field exam gcsim.Exam
---@field graphs gcsim.Graph[]
---@field count integer The programs that have run.
---@field overhead integer The fewest instructions that one took: loading the file, above all.
---@field cut_short integer Those of them that outgrew the user's heap.
---@field fault? gcsim.Fault
---@field refusal? gcsim.Fault The first fault `full`, which counts only if there is no other.
---@field remarks string[] What was left out, apart from graphs.
local Search = {}
Search.__index = Search

---@param exam gcsim.Exam
---@return gcsim.FaultSearch
function searches.new(exam)
  local all = graphs.all(exam.settings.depth, exam.role)
  local self = { exam = exam, graphs = all, count = 0, cut_short = 0, remarks = {} }
  self.overhead = math.maxinteger
  return setmetatable(self, Search)
end

--- The program's own options, under the user's.
---@param program gcsim.Program
---@return table
function Search:options_of(program)
  local options = tables.merge(program.options, self.exam.chosen)
  if program.large then -- a collection at each allocation would take quadratic time
    options.policy, options.stress = "manual", nil
  end
  if self.exam.role == "collector" then
    options.heap_size = program.options.heap_size or (8 * USUAL_HEAP)
  end
  return options
end

--- Whether more room would let the program finish.
---@param trial gcsim.Trial
---@return boolean
local function wants_room(trial)
  for _, operation in ipairs(trial.performed) do
    if operation[1] == "fill" then
      return false
    end
  end
  return trial.exam.role == "collector"
end

--- A collector that rightly runs out of memory gets the program again, in twice the heap.
---@param program gcsim.Program
---@param meter? gcsim.Meter
---@return gcsim.Trial
function Search:try(program, meter)
  local options = self:options_of(program)
  if meter then -- it must see the whole program
    options.max_heap = nil
    options.heap_size = self.exam.role == "collector" and options.heap_size or nil
  end
  while true do
    local trial = trials.run(tables.merge(program, { options = options }), self.exam, nil, meter)
    if trial.fault and trial.fault.kind == "full" then
      self.refusal = self.refusal or trial.fault
    elseif trial.fault then
      self.fault = trial.fault
    end
    if trial.fault or not trial.cut_short or not wants_room(trial) then
      return trial
    end
    options = tables.merge(options, { heap_size = 2 * options.heap_size })
  end
end

---@param program gcsim.Program
---@return gcsim.Trial? trial Nil once there is a fault.
function Search:add(program)
  if not self.fault then
    local trial = self:try(program)
    self.count, self.overhead = self.count + 1, math.min(self.overhead, trial.spent)
    self.cut_short = self.cut_short + (trial.cut_short and not trial.fault and 1 or 0)
    return not self.fault and trial or nil
  end
end

---@param graph gcsim.Graph
---@param size integer
function Search:add_graph(graph, size)
  local program = graph:program(size)
  program.patience = math.max(LEEWAY * graph:predict(size) / watchdogs.INSTRUCTIONS, 1)
  local trial = self:add(program)
  if trial then
    graph:record(size, trial.spent - self.overhead)
  elseif self.fault.kind == "overflow" and size > (graph.may_overflow_above or size) then
    self.fault, graph.limit = nil, graph.reached -- Lua's stack is no silent limit
  end
end

--- Takes each graph to this size, if that promises to be quick.
---@param wanted integer
function Search:add_quick_graphs(wanted)
  for _, graph in ipairs(self.graphs) do
    local size = math.min(wanted, graph.limit)
    local is_quick = graph:predict(size) <= QUICK + QUICK_EACH * size
    if not self.fault and size > graph.reached and is_quick then
      self:add_graph(graph, size)
    end
  end
end

--- Takes the other graphs as far as the budget allows. The cheapest go first, and leave what they
--- do not need of their share to the rest.
function Search:add_slow_graphs()
  local budget = self.exam.budget
  ---@type gcsim.Graph[]
  local slow = tables.filter(self.graphs, function(graph)
    return graph.reached < graph.limit
  end)
  table.sort(slow, function(a, b)
    return a:predict(a.limit) < b:predict(b.limit)
  end)
  for index, graph in ipairs(slow) do
    local share = (budget.left - FOR_SHRINKING * budget.total) / (#slow - index + 1)
    local kept, size = budget.left - share, graph:next_size(share - self.overhead)
    while size and not self.fault do
      self:add_graph(graph, size)
      size = graph:next_size(budget.left - kept - self.overhead)
    end
  end
  if self.fault and self.fault.kind == "slow" then -- the prediction was at fault
    self.fault = nil
  end
end

---@return gcsim.Program[]
function Search:directed_programs()
  if self.exam.role ~= "collector" then
    return directed.for_marking(self.exam.options)
  end
  local heaps, words = tables.merge(HEAPS_TO_FILL), (self.exam.chosen.heap_size or 0) // 8
  if words > LARGEST_HEAP_TO_FILL then
    local remark = "filling a heap of more than %s words"
    self.remarks[#self.remarks + 1] = remark:format(units.count(LARGEST_HEAP_TO_FILL))
  end
  if words > 0 and words < random.FEWEST_WORDS then
    self.remarks[#self.remarks + 1] = ("a heap of fewer than %d words"):format(random.FEWEST_WORDS)
  elseif words > 0 then
    heaps[#heaps + 1] = math.floor(math.min(words, LARGEST_HEAP_TO_FILL))
  end
  return directed.for_collector(heaps)
end

function Search:run()
  local settings = self.exam.settings
  for _, program in ipairs(self:directed_programs()) do
    self:add(program)
  end
  self:add_quick_graphs(graphs.SIZES[1])
  for number = 1, self.fault and 0 or settings.programs do
    local for_collector = self.exam.role == "collector"
    if not self:add(random.program(settings.seed, number, settings.depth, for_collector)) then
      break
    end
  end
  for _, size in ipairs { table.unpack(graphs.SIZES, 2) } do
    self:add_quick_graphs(size)
  end
end

--- The first way in which a collector is not of the kind that the settings demand.
---@return gcsim.Fault?
function Search:test_kind()
  for _, program in ipairs(kinds[self.exam.settings.kind] or {}) do
    self:add(program)
  end
  local fault = self.fault
  if fault and fault.kind == "kind" then
    self.fault = nil
    return fault
  end
end

--- In words, what a search that found no fault has not looked at.
---@return string[]
function Search:left_out()
  local omissions = tables.append(graphs.left_out(self.graphs), self.remarks)
  if self.cut_short > 0 then
    local programs = units.several(self.cut_short, "program")
    omissions[#omissions + 1] = ("the end of %s that outgrew the heap"):format(programs)
  end
  local leaks = self.exam.settings.leaks
  omissions[#omissions + 1] = leaks == "all" and "whether garbage is freed"
    or leaks == "cycles" and "whether dead cycles are freed"
    or nil
  return omissions
end

return searches
