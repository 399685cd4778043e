--- Programs that each aim at one kind of mistake, the smallest first.
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local directed = {}

local LONGEST_BALLAST = 100000

local a, b, c = { "a" }, { "b" }, { "c" }
local POP, COLLECT, MINOR = { "pop" }, { "collect" }, { "collect", "minor" }
local STEP, FINISH = { "step" }, { "finish_cycle" }

---@param name string
---@param left? any
---@param right? any
---@return gcsim.Operation
local function pair(name, left, right)
  return { "push_pair", left or false, right or false, name = name }
end

-- stylua: ignore
local SMALL_PROGRAMS = {
  { "an empty heap", COLLECT },
  { "one object", { "push_int", 1 }, COLLECT },
  { "garbage", pair("a", 1, 2), POP, COLLECT, pair("b", 3, 4), pair("c", b), POP, COLLECT },
  { "several roots", { "push_int", 1 }, { "push", false }, pair("a", 2, 3), { "push", a },
    pair("b", 4), COLLECT },
  { "nil slots", pair("a"), pair("b", 1), pair("c", false, 2), COLLECT },
  { "named roots", { "set_root", "x", 1 }, pair("a", 2, 3), { "set_root", "y", a }, POP, COLLECT,
    { "set_root", "x", false }, COLLECT },
  { "records", { "push_record", 0 }, { "push_record", 1, name = "a" }, { "set", a, 1, 1 },
    { "push_record", 5, name = "b" }, { "set", b, 3, 2 }, { "set", b, 5, 3 }, COLLECT },
  { "shared children", pair("a", 1, 2), POP, pair("b", a, a), POP, pair("c", a, b), COLLECT },
  { "self-references", pair("a", false, 1), { "set", a, 1, a }, pair("b", 2), { "set", b, 2, b },
    COLLECT, POP, COLLECT },
  { "cycles", pair("a", 1), POP, pair("b", a, 2), POP, pair("c", 3, b), { "set", a, 2, c },
    COLLECT, POP, COLLECT },
  { "repeated collections", pair("a", 1), COLLECT, COLLECT, { "set", a, 2, 2 }, COLLECT,
    { "set", a, 1, false }, COLLECT, { "collect_often", 300 }, COLLECT },
  { "operands", pair("a", 1, 2), POP, pair("b", a, 3), POP, { "set", b, 1, 4 }, COLLECT,
    options = { stress = true } },
  { "a young object in an old one", pair("a"), COLLECT, { "set", a, 1, 1 }, MINOR, COLLECT },
}

-- stylua: ignore
local WEAK = { "weak references", pair("a"), { "push_weak", a }, { "push_weak", 1 }, pair("b", 2),
  POP, { "push_ephemeron", a, b }, COLLECT, POP, POP, POP, COLLECT }

local X_IS_B, INT = { "set_root", "x", b }, { "push_int", 1 }

-- Mistakes that only an allocator, a barrier or a move can make.
-- stylua: ignore
local COLLECTOR_PROGRAMS = {
  { "a gap before a survivor", pair("a"), POP, pair("b", 1), COLLECT, COLLECT },
  { "a root that is stored again", pair("b"), X_IS_B, POP, COLLECT, X_IS_B, COLLECT },
  { "a root that takes its own child", pair("a"), pair("b", a), X_IS_B, POP, POP, COLLECT,
    { "set_root", "x", a }, COLLECT },
  { "a child that outlives its slot", pair("a"), POP, pair("b", a), COLLECT, { "set", b, 1, false },
    { "push", a }, COLLECT },
  { "data words", { "push_record", 1, 60, name = "a" }, { "set", a, 1, 1 }, { "push_record", 2, 1 },
    MINOR, COLLECT, POP, POP, COLLECT },
  { "a large object", { "push_record", 30, name = "a" }, { "set", a, 30, 1 }, MINOR, COLLECT },
}

-- It comes before any program with garbage, so that a collector that copies bit by bit is told of
-- the read barrier that gcsim lacks, and not of what it has yet to free.
local UNFINISHED_COPY = { "a shared root", pair("a", 1, 2), { "push", a }, COLLECT, INT }

local LONG_RUN = { "a long run", { "mixed_sizes", 3000 }, COLLECT }

-- For a collector that promotes an object only after many survivals.
local LATE_TENURE = {
  "very old objects",
  { "adopters", 300, 8 },
  options = { heap_size = 1 << 16, policy = "manual" },
}

--- In mid-cycle, moves an object from a pair that is still to be scanned into a new, black one.
--- The lists keep the marker busy meanwhile, whichever end of the stack it starts from.
---@param length integer
---@param options table
---@return gcsim.Program
local function hiding(length, options)
  local ballast = { "list", length, "right" }
  -- stylua: ignore
  local operations = {
    ballast, { "push_int", 1, name = "a" }, POP, pair("b", a), ballast, COLLECT, STEP,
    pair("c"), { "set", c, 1, a }, { "set", b, 1, false }, FINISH, COLLECT,
  }
  local title = "an object that moves during a cycle"
  return { title = title, options = options, operations = operations, large = length > 1 }
end

---@param entry table A title, then operations.
---@return gcsim.Program
local function program_of(entry)
  local operations = { table.unpack(entry, 2) }
  return { title = entry[1], options = entry.options or {}, operations = operations }
end

--- For a marker, or a built-in configuration.
---@param options table Every option, with its value.
---@return gcsim.Program[]
function directed.for_marking(options)
  local programs = tables.map(SMALL_PROGRAMS, program_of)
  programs[#programs + 1] = program_of(WEAK)
  if traits.collectors[options.collector].slices then
    programs[#programs + 1] = hiding(1, { step = 1 })
    programs[#programs + 1] = hiding(math.min(3 * options.step, LONGEST_BALLAST), {})
  end
  return programs
end

--- Programs that reach the last word of a heap, and then use its words again.
---@param words integer
---@return gcsim.Program[]
local function to_the_brim(words)
  local programs = {}
  for slots = 0, 3 do
    local fill, largest = { "fill", slots }, { "push_record", words // 8 - 1 }
    local options = { heap_size = 8 * words, policy = "manual" }
    -- stylua: ignore
    for _, entry in ipairs {
      { "a full heap", fill, fill, { "pop_all" }, COLLECT, largest, fill },
      { "holes in a full heap", { "push_record", 6, name = "a" }, { "set_root", "x", a }, POP, INT,
        { "set_root", "y", 1 }, INT, fill, { "set_root", "x", false }, { "set_root", "y", false },
        COLLECT, pair("b"), { "set", b, 1, b }, { "fill", 4 } },
      { "young objects in an old one", { "tenants", words, slots }, COLLECT },
      { "a large object after much garbage", { "litter", 2 * words, slots }, COLLECT, largest },
    } do
      programs[#programs + 1] = program_of(tables.merge(entry, { options = options }))
    end
  end
  return programs
end

--- For a collector that is written in Lua.
---@param heaps integer[] The sizes, in words, of the heaps to fill.
---@return gcsim.Program[]
function directed.for_collector(heaps)
  local programs = tables.map(SMALL_PROGRAMS, program_of)
  table.insert(programs, 3, program_of(UNFINISHED_COPY))
  tables.append(programs, tables.map(COLLECTOR_PROGRAMS, program_of))
  for _, words in ipairs(heaps) do
    tables.append(programs, to_the_brim(words))
  end
  return tables.append(programs, { program_of(LONG_RUN), program_of(LATE_TENURE) })
end

return directed
