--- Makes a failing program as small as it can while it fails in the same way. A change may leave
--- other operations without their objects; the trial drops those.
local operations = require "gcsim.check.programs.operation"
local random = require "gcsim.check.programs.random"
local routines = require "gcsim.check.programs.routines"
local tables = require "gcsim.tables"
local trials = require "gcsim.check.trial"
local writer = require "gcsim.check.writer"

local shrink = {}

local FEW_OPERATIONS = 20 -- up to here, every two are tried together
local EXACT_SIZES = 10000 -- above this, a size is found to within a tenth
local HASTY, PATIENT = 1 / 20, 2 -- the guard's limits while shrinking, and for the last word

---@class gcsim.Shrinker
---@field fault gcsim.Fault The smallest so far.
---@field exam gcsim.Exam
---@field gains integer
---@field rejected table<string, true> The programs that did not fail so, as text.
local Shrinker = {}
Shrinker.__index = Shrinker

--- Such a fault is slow to show, so trials stop the marker early. Endless recursion is then stopped
--- before it overflows.
---@param fault gcsim.Fault
---@return boolean
local function is_runaway(fault)
  return fault.kind == "endless" or fault.kind == "overflow"
end

--- What two faults share if they are the same: for an error, its words and its line.
---@param fault gcsim.Fault
---@return string
local function signature(fault)
  local words = fault.kind == "error" and fault.message:gsub("%f[%d]%d+%f[^%d:]", "")
  return is_runaway(fault) and "runaway" or words or fault.kind
end

--- Keeps a change to the program if the fault stays.
---@param change table Fields of the program.
---@return boolean
function Shrinker:try(change)
  if self.exam.budget:is_spent() then
    return false
  end
  local program = tables.merge(self.fault.program, change)
  local key = table.concat(writer.lines(program.operations))
    .. table.concat(tables.keys(program.options))
    .. (program.options.heap_size or "")
  local patience = is_runaway(self.fault) and HASTY or nil
  local fault = not self.rejected[key] and trials.run(program, self.exam, patience).fault
  if not fault or signature(fault) ~= signature(self.fault) then
    self.rejected[key] = true
    return false
  end
  self.fault, self.gains = fault, self.gains + 1
  return true
end

---@return gcsim.Operation[]
function Shrinker:operations()
  return self.fault.program.operations
end

---@param edit fun(index: integer, operation: gcsim.Operation): gcsim.Operation|false
---@return boolean
function Shrinker:try_edit(edit)
  local edited = {}
  for index, operation in ipairs(self:operations()) do
    edited[#edited + 1] = edit(index, operation) or nil
  end
  return self:try { operations = edited }
end

---@param at integer
---@param replacement gcsim.Operation
---@return boolean
function Shrinker:try_replacing(at, replacement)
  return self:try_edit(function(index, operation)
    return index == at and replacement or operation
  end)
end

function Shrinker:drop_runs()
  local length = #self:operations()
  repeat
    length = (length + 1) // 2
    local first = 1
    while first <= #self:operations() do
      local dropped = self:try_edit(function(index, operation)
        return (index < first or index >= first + length) and operation
      end)
      first = dropped and first or first + length
    end
  until length <= 1
end

--- A push and its pop can only go together.
function Shrinker:drop_twos()
  local count = #self:operations()
  for first = 1, count <= FEW_OPERATIONS and count or 0 do
    for second = first + 1, count - 1 do
      local dropped = self:try_edit(function(index, operation)
        return index ~= first and index ~= second and operation
      end)
      if dropped then
        return
      end
    end
  end
end

--- The simpler operations that might do in its place.
---@param operation gcsim.Operation
---@return gcsim.Operation[]
local function simpler(operation)
  local verb, choices = operation[1], {}
  if operations.pauses(operation) then
    choices[1] = not operations.collects_fully(operation) and { "collect" } or nil
    choices[2] = verb == "finish_cycle" and { "step" } or nil
  elseif verb == "pop_all" then
    choices[1] = { "pop" }
  elseif verb ~= "push_int" and (routines[verb] or verb:find("^push")) then
    choices[1] = { "push_int", 1, name = operation.name }
    if verb ~= "push_pair" and verb ~= "push" then
      choices[2] = { "push_pair", false, false, name = operation.name }
      choices[3] = { "push_pair", 1, 1, name = operation.name }
    end
  end
  for _, position in ipairs(operations.VALUES[verb] or {}) do
    if operation[position] then
      choices[#choices + 1] = operations.with(operation, position, false)
    end
    if type(operation[position]) == "table" then
      choices[#choices + 1] = operations.with(operation, position, 1)
    end
  end
  return choices
end

---@param at integer
function Shrinker:simplify(at)
  for _, replacement in ipairs(simpler(self:operations()[at])) do
    if self:try_replacing(at, replacement) then
      return
    end
  end
end

---@param size integer
---@return integer
local function precision(size)
  return size > EXACT_SIZES and size // 10 or 1
end

--- Lowers a size, a slot or an int. It tries 1, then a little less than it is, and only if that
--- fails too does it double up from 1 and bisect.
---@param at integer
---@param position integer
function Shrinker:lower(at, position)
  local operation, count = self:operations()[at], #self:operations()
  local passes, fails = 0, operation[position]
  while fails - passes > precision(fails) and #self:operations() == count do
    local size = passes == 0 and 1
      or fails == operation[position] and fails - precision(fails)
      or math.min(2 * passes, (passes + fails) // 2)
    if self:try_replacing(at, operations.with(operation, position, size)) then
      fails = size
    else
      passes = size
    end
  end
end

function Shrinker:reduce_each()
  for at = #self:operations(), 1, -1 do
    for position = 2, 4 do
      if type((self:operations()[at] or {})[position]) == "number" then
        self:lower(at, position)
      end
    end
    if self:operations()[at] then
      self:simplify(at)
    end
  end
end

--- The user's options stay, and so does the size of a heap, which a collector in Lua needs.
function Shrinker:drop_options()
  for _, name in ipairs(tables.keys(self.fault.program.options)) do
    local options = tables.merge(self.fault.program.options)
    options[name] = nil
    if self.exam.chosen[name] == nil and name ~= "heap_size" then
      self:try { options = options }
    end
  end
end

--- A small heap is easier to watch.
function Shrinker:lower_heap()
  local options, least = self.fault.program.options, 8 * random.FEWEST_WORDS
  local bytes = self.exam.role == "collector" and least or math.huge
  while bytes < (options.heap_size or 0) do
    if self:try { options = tables.merge(options, { heap_size = bytes }) } then
      return
    end
    bytes = 2 * bytes
  end
end

--- How deep Lua's stack goes depends on who calls, so a size at the very edge would not repeat.
function Shrinker:add_margin()
  self:try_edit(function(_, operation)
    local size = routines[operation[1]] and operation[2] or 0
    return size > 100 and operations.with(operation, 2, size + size // 4) or operation
  end)
end

--- Runs again, with ample time, a program that was stopped in haste. If it ends now, the code does
--- not loop: it only takes longer than the guard allows.
---@param found gcsim.Fault As the search found it.
---@return gcsim.Fault
function Shrinker:confirm_runaway(found)
  local fault = trials.run(self.fault.program, self.exam, PATIENT).fault
  if fault and is_runaway(fault) then
    return fault
  elseif fault or found.kind == "overflow" then
    return found
  end
  local message = "the %s ends, but takes too long on %s"
  message = message:format(trials.NOUNS[self.exam.role], found.program.title)
  return { kind = "slow", message = message }
end

--- When the time is up, it gives the smallest so far.
---@param fault gcsim.Fault
---@param exam gcsim.Exam
---@return gcsim.Fault
function shrink.smallest(fault, exam)
  local self = setmetatable({ fault = fault, exam = exam, gains = 0, rejected = {} }, Shrinker)
  repeat
    local gains = self.gains
    self:drop_runs()
    self:lower_heap()
    self:reduce_each()
    if self.gains == gains then
      self:drop_twos()
    end
  until self.gains == gains
  self:drop_options()
  self:drop_runs()
  if fault.kind == "overflow" then
    self:add_margin()
  end
  return is_runaway(fault) and self:confirm_runaway(fault) or self.fault
end

return shrink
