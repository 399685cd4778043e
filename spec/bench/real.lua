-- How near the simulated collectors come to real ones. real.csv in ../shared/space has what
-- Whippet's collectors and bdwgc did on the ten workloads: the smallest heap of each, and its
-- collections in four sizes of heap. Those are counts, so they do not depend on the machine.
local bench = require "spec.bench.support"
local experiments = require "gcsim.run.experiment"
local side_by_side = require "gcsim.run.side_by_side"
local tables = require "gcsim.tables"
local workloads = require "spec.bench.workloads"

-- mmc has lines as small as its alignment, and keeps tables in a sixteenth of its heap.
local function as_mmc(collector)
  local options = { line_size = 16, alignment = 16, block_size = 65536, defrag = false }
  return tables.merge(options, { collector = collector }), 15 / 16
end

-- The real collector, the options that stand for it, and the share of its heap that they get.
local PAIRS = {
  { "pcc", { collector = "copying" }, 1 },
  { "bdw", { collector = "mark-sweep" }, 1 },
  { "mmc", as_mmc("immix") },
  { "generational-mmc", as_mmc("sticky-immix") },
  {
    "generational-pcc",
    { collector = "scavenger", old_space = "copying", nursery_size = 1 << 20 },
    1,
  },
}

-- The rows of real.csv, by workload and collector.
local function read_real()
  local rows, names = {}, nil
  for line in io.lines(workloads.FOLDER .. "/real.csv") do
    local row = {}
    for cell in (line .. ","):gmatch("([^,\r]*)\r?,") do
      row[#row + 1] = tonumber(cell) or cell
      row[names and names[#row] or #row] = row[#row]
    end
    if names then
      local key = row.workload .. " " .. row.collector
      rows[key] = tables.append(rows[key] or {}, { row })
    end
    names = names or row
  end
  return rows
end

-- Those that the heap's size caused: the scenario of a trace ends with one more.
local function collections_of(stats)
  return stats.collections - 1
end

-- As in the independent model's search, a heap is also too small if it needs over ten full
-- collections for each live heap's worth of allocation.
local function fits(result, base)
  local stats = result.stats
  return stats ~= nil
    and collections_of(stats) - stats.minor_collections <= 10 * stats.allocated_bytes // base + 10
end

-- Adds one workload to a pair's tally, and returns its cell.
local function compare(experiment, pair, rows, tally)
  local smallest = rows[1].min_heap_bytes
  local ran = tables.map(rows, function(row)
    return row.status == "ok" and row or nil
  end)
  local sizes = tables.append(
    { 0.9 * smallest, 1.1 * smallest },
    tables.map(ran, function(row)
      return row.heap_bytes
    end)
  )
  local results = side_by_side.try(
    experiment,
    tables.map(sizes, function(size)
      local any_size = experiment:check(tables.merge(pair[2], { heap_size = "1x" }))
      return any_size:fitted(math.floor(size * pair[3]))
    end)
  )
  local base = rows[1].base_bytes
  local is_between = not fits(results[1], base) and fits(results[2], base)
  tally.smallest = tally.smallest + (is_between and 1 or 0)

  local cell = "-"
  for index, row in ipairs(ran) do
    local stats, real = results[2 + index].stats, row.minor + row.major
    local ours = stats and collections_of(stats) or math.huge
    local is_near = math.abs(ours - real) <= math.max(0.15 * real, 1)
    tally.runs, tally.near = tally.runs + 1, tally.near + (is_near and 1 or 0)
    table.insert(tally.errors, math.abs(ours / real - 1))
    if row.multiple == 3 then
      cell = ("%s / %d"):format(stats and ours or "-", real)
    end
  end
  return cell
end

if not workloads.are_present() then
  return print("\nThe comparison with real collectors is skipped, as ../shared is missing.")
end

local real, counts, tallies = read_real(), { { "" } }, {}
for index, pair in ipairs(PAIRS) do
  counts[1][1 + index] = pair[2].collector
  tallies[index] = { smallest = 0, runs = 0, near = 0, errors = {} }
end
workloads.each(100, function(name, trace)
  local experiment <close> = experiments.open(trace)
  local row = { name }
  for index, pair in ipairs(PAIRS) do
    row[1 + index] = compare(experiment, pair, real[name .. " " .. pair[1]], tallies[index])
  end
  table.insert(counts, row)
end)

local summary = {
  { "gcsim", "real", "smallest heap within 10%", "collections within 15%", "their median error" },
}
for index, tally in ipairs(tallies) do
  table.insert(summary, {
    PAIRS[index][2].collector,
    PAIRS[index][1],
    ("%d of %d"):format(tally.smallest, #counts - 1),
    ("%d of %d"):format(tally.near, tally.runs),
    ("%.0f%%"):format(100 * bench.median(tally.errors)),
  })
end
bench.print("Collections in a heap of 3x: gcsim's / the real one's. A dash did not fit.", counts)
bench.print(
  "gcsim beside real collectors. Collections are compared in each heap of 1.5x, 2x, 3x and 6x that "
    .. "the real one ran in. A difference of one counts as near, and a run that fails as far.",
  summary
)
