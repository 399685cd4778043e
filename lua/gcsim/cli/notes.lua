--- Notes on mistakes that raise no error, but make the figures mean something else.
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local remarks = require "gcsim.report.remarks"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local notes = {}

local TALLEST_STACK = 100
local NOTICEABLE_NS, SCRIPTED_ALLOCATION_NS = 2000000, 40

---@param list gcsim.Result[] Of runs that succeeded.
local function note_tall_stack(list)
  for _, result in ipairs(list) do
    if result.stats.height > TALLEST_STACK then
      return console.note(
        "the scenario ended with %s entries on the VM's stack, and each keeps objects alive. "
          .. "Is a pop missing?",
        units.count(result.stats.height)
      )
    end
  end
end

--- A trace of sizes and lifetimes alone, such as a profile writes, leaves nothing to trace.
---@param experiment gcsim.Experiment
---@param all_stats table[] Of runs that succeeded.
function notes.no_edges(experiment, all_stats)
  local input, marked, edges = experiment.scenario.input, 0, 0
  for _, stats in ipairs(all_stats) do
    marked, edges = marked + stats.marked, edges + stats.edges
  end
  if input and input.format == "trace" and marked > 0 and edges == 0 then
    console.note(
      "%s has no edges: no object refers to another. Heap sizes, collections and bytes moved "
        .. "hold. Mark times, strategies, barriers and cycles mean nothing on it, which "
        .. "flatters a collector with generations or counts.",
      input.name
    )
  end
end

---@param experiment gcsim.Experiment
function notes.untaped(experiment)
  local obstacle, file = experiment.taping.obstacle, experiment.scenario.input
  local name = file and file.name or experiment.scenario.script.name
  if obstacle then
    console.note("%s cannot be taped, and ran as a script: %s.", name, text.line(obstacle))
  end
end

--- Suggests the tape if the script took most of every run. Loops in C, such as `churn`, are outside
--- the pauses too, but take far less time for each object.
---@param experiment gcsim.Experiment
---@param runs gcsim.Result[] Of runs that succeeded.
function notes.slow_script(experiment, runs)
  local taping, share = experiment.taping, 1
  for _, run in ipairs(runs) do
    local cpu_ns = results.median(run, "cpu_ns")
    local script_ns = cpu_ns - run.stats.pause_ns
    if script_ns < NOTICEABLE_NS or script_ns < SCRIPTED_ALLOCATION_NS * run.stats.allocated then
      return
    end
    share = math.min(share, script_ns / cpu_ns)
  end
  if
    share > 0.5
    and runs[1]
    and experiment.scenario.script
    and taping.asked == nil
    and not taping.is_allowed
  then
    console.note(
      "the script took %s of the time. With --tape it runs once, and its calls are replayed, "
        .. "unless it looks at what the collector did.",
      units.percent(share)
    )
  end
end

--- Loads the snapshot again without each cut in turn, to see whether that one made a difference.
---@param input gcsim.Input
---@param cut string|string[]
---@param survivors integer The objects that are reachable after all the cuts.
function notes.idle_cut(input, cut, survivors)
  local names = tables.unique(type(cut) == "table" and cut or { cut })
  local idle = tables.filter(names, function(name)
    local others = tables.filter(names, function(other)
      return other ~= name
    end)
    local vm <close> = core.new()
    input:fill(vm, others)
    return input:collect(vm) == survivors
  end)
  if idle[1] then
    console.note(
      "cutting '%s' freed nothing%s. Either no property has that name, or what it holds is also "
        .. "held in another way.",
      text.line(table.concat(idle, "' and '")),
      names[2] and " beyond the other cuts" or ""
    )
  end
end

---@param list gcsim.Result[]
function notes.too_busy(list)
  local sentence = remarks.too_busy(list)
  if sentence then
    console.note("%s", (sentence:gsub("^%u", string.lower)))
  end
end

---@param conflicts string[] Why combinations were left out.
function notes.left_out(conflicts)
  for _, conflict in ipairs(conflicts) do
    console.note("left out: %s", conflict)
  end
end

---@param list gcsim.Result[]
---@param experiment gcsim.Experiment
function notes.write(list, experiment)
  local ran, input = results.succeeded(list), experiment.scenario.input
  note_tall_stack(ran)
  if input and ran[1] and ran[1].params.cut then
    notes.idle_cut(input, ran[1].params.cut, ran[1].stats.objects)
  end
end

--- The notes that only a ranking needs.
---@param list gcsim.Result[]
---@param experiment gcsim.Experiment
function notes.of_comparison(list, experiment)
  local ran = results.succeeded(list)
  notes.untaped(experiment)
  notes.slow_script(experiment, ran)
  notes.no_edges(
    experiment,
    tables.map(ran, function(result)
      return result.stats
    end)
  )
end

return notes
