--- Where results come from: the command that made each, and the work that it ran. Times can be
--- compared only for the same work on the same kind of machine.
local json = require "gcsim.format.json"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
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
  { "machine", "machine" },
  { "version", "version of gcsim" },
}

--- One spelling for `mine.lua`, `./mine.lua` and `.//mine.lua`.
---@param path string
---@return string
local function tidy(path)
  local steps = {}
  for step in path:gmatch("[^/]+") do
    steps[#steps + 1] = step ~= "." and step or nil
  end
  return path:match("^/?") .. table.concat(steps, "/")
end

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
    scenario = first.digest or tidy(first.scenario),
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

--- Says for each result in turn which command made it. Where a result has no `invocation`, the nth
--- coming of its command line with its options is taken for the nth time that the line ran.
---@return fun(result: gcsim.Result): string|table
local function command_finder()
  local comings = {}
  return function(result)
    local work = outline(work_of { result }) .. tostring(result.taped or false)
    if result.invocation then
      return work .. result.invocation
    elseif not result.command then
      return result
    end
    local line = work .. json.encode { result.command, result.file }
    local row = line .. json.encode(result.options)
    comings[row] = (comings[row] or 0) + 1
    return line .. comings[row]
  end
end

--- A result that comes twice, as from a file named twice, counts once.
---@param list gcsim.Result[]
---@return gcsim.Origin[]
function origins.of(list)
  local seen = {}
  local unique = tables.map(list, function(result)
    local figures = result.samples or { result.error, result.invocation }
    local identity = json.encode { work_of { result }, result.options, figures }
    local is_new = not seen[identity]
    seen[identity] = true
    return is_new and result or nil
  end)
  return tables.map(tables.partition(unique, command_finder()), function(made)
    return { results = made, work = work_of(made) }
  end)
end

--- Gathers the commands that ran the same work. One whose every run failed does not say all of
--- what that was, so it joins the first that is like it in the rest.
---@param list gcsim.Origin[]
---@return gcsim.Origin[][]
function origins.by_work(list)
  local first_like = {}
  for _, origin in ipairs(list) do
    local key = outline(origin.work)
    first_like[key] = first_like[key] or origin.work.allocated and origin.work
  end
  return tables.partition(list, function(origin)
    origin.work = not origin.work.allocated and first_like[outline(origin.work)] or origin.work
    return json.encode(origin.work)
  end)
end

return origins
