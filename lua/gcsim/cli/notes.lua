--- Notes on mistakes that raise no error, but make the figures mean something else.
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local json = require "gcsim.format.json"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local notes = {}

local TALLEST_STACK = 100
local NO_CHANGE = 0.01

local WHY_IDLE = {
  grow = "Under the policy grow a threshold is only a floor: it counts when it is above growth "
    .. "times the live heap, and the heap reaches it. This heap peaked at %s. "
    .. "Try other thresholds, --policy interval, or a list for --growth.",
  manual = "The policy manual ignores them; add --policy grow or --policy interval.",
}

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

--- Thresholds below the live heap still move the first few collections, so allow for a little.
---@param a table Stats.
---@param b table
---@return boolean
local function same_work(a, b)
  for _, name in ipairs { "marked", "freed", "peak_objects" } do
    if math.abs(a[name] - b[name]) > NO_CHANGE * math.max(a[name], b[name]) then
      return false
    end
  end
  return true
end

---@param list gcsim.Result[] Of runs that succeeded.
local function note_idle_thresholds(list)
  local first_with, idle = {}, nil
  for _, result in ipairs(list) do
    if WHY_IDLE[result.options.policy] then
      local others = json.encode(tables.merge(result.options, { threshold = 0 }))
      first_with[others] = first_with[others] or result
      if not same_work(first_with[others].stats, result.stats) then
        return
      elseif first_with[others].options.threshold ~= result.options.threshold then
        idle = result
      end
    end
  end
  if idle then
    local peak = units.several(idle.stats.peak_objects, "object")
    console.note("the thresholds changed nothing. " .. WHY_IDLE[idle.options.policy], peak)
  end
end

--- Loads the snapshot again, whole, since it may hold garbage that no cut made.
---@param input gcsim.Input
---@param cut string|string[]
---@param survivors integer The objects that are reachable after the cut.
function notes.idle_cut(input, cut, survivors)
  local vm <close> = core.new()
  input:fill(vm)
  if input:collect(vm) == survivors then
    console.note(
      "cutting '%s' freed nothing. Either no property has that name, or what it holds is also "
        .. "held in another way.",
      text.line(type(cut) == "table" and table.concat(cut, "' and '") or cut)
    )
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
  note_idle_thresholds(ran)
  if input and ran[1] and ran[1].params.cut then
    notes.idle_cut(input, ran[1].params.cut, ran[1].stats.objects)
  end
end

return notes
