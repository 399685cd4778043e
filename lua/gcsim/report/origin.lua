--- Where results come from: the command that made each, and the work that it ran. Times can be
--- compared only for the same work on the same kind of machine.
local json = require "gcsim.format.json"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local origins = {}

--- The results of one command, whose runs took turns.
---@class gcsim.Origin
---@field results gcsim.Result[]
---@field work table Has the fields of `origins.WORK`.

--- What makes work the same, and its name in a sentence.
origins.WORK = {
  { "scenario", "scenario" },
  { "params", "parameters" },
  { "seed", "seed" },
  { "allocated", "what they allocated" },
  { "taped", "the use of a tape" },
  { "heaps", "the sizes of heap" },
  { "machine", "machine" },
  { "version", "version of gcsim" },
}

--- Results of 0.1.0 have no bytes.
---@param stats table
---@return string
local function allocation_of(stats)
  local bytes = stats.allocated_bytes and " of " .. units.several(stats.allocated_bytes, "byte")
  return units.several(stats.allocated, "object") .. (bytes or "")
end

--- A scenario is known by its content. Results without a digest have only its path, and what was
--- allocated, which also shows a change in a file that the scenario reads.
---@param list gcsim.Result[]
---@return table
local function work_of(list)
  local first, amounts = list[1], {}
  for _, result in ipairs(results.succeeded(list)) do
    amounts[allocation_of(result.stats)] = true
  end
  return {
    scenario = first.digest or first.scenario,
    params = first.params,
    seed = first.seed,
    allocated = next(amounts) and tables.keys(amounts),
    taped = first.taped or false,
    machine = first.machine,
    version = first.version,
  }
end

--- What is known of some work before it has run.
---@param work table
---@return string
local function outline(work)
  return json.encode(tables.merge(work, { allocated = false, taped = false }))
end

--- Equal for the results of one command.
---@param result gcsim.Result
---@return string
function origins.command_of(result)
  return result.invocation or json.encode { result.command or "", result.file or "" }
end

---@param list gcsim.Result[]
---@return integer
local function count_sizes(list)
  return #tables.distinct(list, function(result)
    return result.heap_multiple or result.options.heap_size or math.huge
  end)
end

--- A sweep of heap sizes has its own ranking and charts, which would replace those of another
--- comparison. So that is set apart, while a lone result with a size adds a point to the sweep.
---@param list gcsim.Origin[] Of the same work.
local function set_sweeps_apart(list)
  local sized, has_sweep = {}, false
  for _, origin in ipairs(list) do
    tables.append(
      sized,
      tables.filter(origin.results, function(result)
        return traits.has_heap_size(result.options)
      end)
    )
    has_sweep = has_sweep or count_sizes(origin.results) > 1
  end
  for _, origin in ipairs((has_sweep or count_sizes(sized) > 1) and list or {}) do
    local is_one_size = count_sizes(origin.results) == 1
    local heaps = is_one_size
        and not traits.has_heap_size(origin.results[1].options)
        and "no heap_size"
      or is_one_size and has_sweep and origin.results[2] and "one size of heap"
      or "several sizes of heap"
    origin.work = tables.merge(origin.work, { heaps = heaps })
  end
end

--- A result that comes twice, as from a file named twice, counts once. One without an `invocation`
--- is not known to share its work with any other.
---@param list gcsim.Result[]
---@return gcsim.Origin[]
local function origins_of(list)
  local unique = tables.unique(list, function(result)
    local figures = result.samples or { result.error, result.invocation }
    return json.encode { work_of { result }, result.options, figures }
  end)
  local made = tables.partition(unique, function(result)
    local work = outline(work_of { result }) .. tostring(result.taped)
    return result.invocation and work .. result.invocation or result
  end)
  return tables.map(made, function(together)
    return { results = together, work = work_of(together) }
  end)
end

---@param origin gcsim.Origin
---@return string
local function whole_work(origin)
  return json.encode(origin.work)
end

--- Gathers the commands that ran the same work. One whose every run failed does not say all of
--- what that was, so it joins the first that is like it in the rest.
---@param list gcsim.Result[]
---@return gcsim.Origin[][]
function origins.by_work(list)
  local all, first_like = origins_of(list), {}
  for _, origin in ipairs(all) do
    local key = outline(origin.work)
    first_like[key] = first_like[key] or origin.work.allocated and origin.work
  end
  for _, origin in ipairs(all) do
    origin.work = not origin.work.allocated and first_like[outline(origin.work)] or origin.work
  end
  for _, alike in ipairs(tables.partition(all, whole_work)) do
    set_sweeps_apart(alike)
  end
  return tables.partition(all, whole_work)
end

return origins
