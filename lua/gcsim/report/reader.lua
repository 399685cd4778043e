--- Reads saved results: JSON objects one after another, or in arrays, laid out in any way.
local dkjson = require "dkjson"
local experiments = require "gcsim.run.experiment"
local failure = require "gcsim.failure"
local inputs = require "gcsim.run.input"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"

local reader = {}

local FORMAT = 1
local NULL = math.huge -- which is how a result writes "no limit"
local HOW_TO_SAVE = "gcsim run and gcsim compare save results with --format json"

--- A check takes a value and its path in the result. It returns the value to keep, or raises.
---@alias gcsim.Check fun(value: any, path: string): any

---@param wanted string
---@param convert fun(value: any): any Returns nil for a value that will not do.
---@return gcsim.Check
local function a(wanted, convert)
  return function(value, path)
    local converted = convert(value)
    if converted == nil then
      failure.input(value == nil and "%s is missing" or "%s must be %s", path, wanted)
    end
    return converted
  end
end

---@param name string A Lua type.
---@param wanted string
---@return gcsim.Check
local function of_type(name, wanted)
  return a(wanted, function(value)
    if type(value) == name then
      return value
    end
  end)
end

local TEXT, TABLE = of_type("string", "text"), of_type("table", "an object or a list")
local INTEGER = a("a whole number", function(value)
  return math.type(value) and math.tointeger(value)
end)
local COUNT = a("a whole number from 0", function(value)
  return math.type(value) and value >= 0 and math.tointeger(value) or nil
end)
local SIZE = a("a whole number from 1", function(value)
  return math.type(value) and value >= 1 and math.tointeger(value) or nil
end)
local BOOLEAN, NUMBER = of_type("boolean", "true or false"), of_type("number", "a number")
local SHARE = a("a number from 0 to 1", function(value)
  return math.type(value) and value >= 0 and value <= 1 and value or nil
end)

---@param check gcsim.Check
---@return gcsim.Check
local function optional(check)
  return function(value, path)
    return value ~= nil and value ~= NULL and check(value, path) or nil
  end
end

--- Fields that a later release adds are left alone.
---@param checks table<string, gcsim.Check>
---@param counts? string The names of further fields, which are counts.
---@return gcsim.Check
local function object(checks, counts)
  for name in (counts or ""):gmatch("%S+") do
    checks[name] = COUNT
  end
  local names = tables.keys(checks)
  return function(value, path)
    TABLE(value, path)
    for _, name in ipairs(names) do
      value[name] = checks[name](value[name], path == "" and name or path .. "." .. name)
    end
    return value
  end
end

---@param check gcsim.Check
---@param fewest integer
---@param most number
---@return gcsim.Check
local function list_of(check, fewest, most)
  return function(value, path)
    if #TABLE(value, path) < fewest or #value > most then
      failure.input("%s must be a list of %d to %s entries", path, fewest, most)
    end
    for index, item in ipairs(value) do
      value[index] = check(item, ("%s[%d]"):format(path, index - 1))
    end
    return value
  end
end

--- Some tools write 2.0 as 2, and a result must stay in its group when it has passed through one.
---@type gcsim.Check
local function parameters(value, path)
  for name, item in pairs(TABLE(value, path)) do
    value[name] = type(item) == "table" and parameters(item, path)
      or math.type(item) and math.tointeger(item)
      or item
  end
  return value
end

local TIMES = "elapsed_ns mark_ns sweep_ns pause_ns pause_max_ns pause_p50_ns pause_p95_ns "
  .. "pause_p99_ns "

local BINS = list_of(COUNT, 1, 1024)

local SPACE_MAP = object({
  size = SIZE,
  bin_bytes = SIZE,
  live = BINS,
  garbage = BINS,
  padding = BINS,
  reserve = BINS,
  moment = optional(TEXT),
  free_bytes = optional(COUNT),
  regions = optional(list_of(object({ name = TEXT }, "from to"), 1, 64)),
}, "start_ns largest_hole")

local check_heading = object {
  scenario = TEXT,
  options = object { collector = TEXT, strategy = TEXT, heap_size = optional(SIZE) },
  params = parameters,
  seed = INTEGER,
  version = TEXT,
  machine = object({ os = TEXT, arch = TEXT, cpu = TEXT, compiler = TEXT }, "cores"),
  digest = optional(TEXT),
  invocation = optional(TEXT),
  taped = optional(BOOLEAN),
  untimed = optional(BOOLEAN),
  rank = optional(TEXT),
  base_heap = optional(SIZE),
  heap_multiple = optional(NUMBER),
  disturbed = optional(COUNT),
  command = optional(TEXT),
  error = optional(TEXT),
  space_map = optional(SPACE_MAP),
}

local check_figures = object {
  start_ns = optional(COUNT),
  stats = object(
    {
      next_threshold = optional(COUNT),
      moved_bytes = optional(COUNT),
      barrier_hits = optional(COUNT),
      tracing_cost = optional(COUNT),
      count_changes = optional(COUNT),
      fallbacks = optional(COUNT),
      reads = optional(COUNT),
      writes = optional(COUNT),
    },
    TIMES
      .. "allocated freed objects bytes peak_objects peak_bytes collections pauses marked "
      .. "worklist_peak scratch_bytes"
  ),
  samples = list_of(object({}, TIMES), 1, experiments.MAX_REPEATS),
  timeline = list_of(
    object(
      { next_threshold = optional(COUNT) },
      "start_ns stop_ns pauses mark_ns sweep_ns longest_ns longest_start_ns objects_min "
        .. "objects_max bytes_min bytes_max"
    ),
    0,
    512
  ),
  utilisation = list_of(object({ mmu = SHARE, exact = BOOLEAN }, "window_ns"), 1, 512),
}

--- Any figure may be the one to rank by, also one that a later release adds.
---@param result gcsim.Result
local function check_rank(result)
  local name = result.rank
  if name and (result.stats[name] or result.samples[1][name]) then
    local holders = results.is_time(name) and result.samples or { result.stats }
    list_of(object { [name] = COUNT }, 1, math.huge)(holders, "rank")
  end
end

--- Decodes and checks the result that starts at `position`.
---@param source string
---@param position integer
---@return gcsim.Result
---@return integer after
local function read_one(source, position)
  local ok, result, after, problem = pcall(dkjson.decode, source, position, NULL, nil)
  if not ok or problem then
    failure.input("this result is cut short or is not JSON (%s)", problem or "nested too deeply")
  elseif type(result) ~= "table" or result.format == nil then
    failure.input("this is not a result; %s", HOW_TO_SAVE)
  elseif COUNT(result.format, "format") ~= FORMAT then
    local advice = result.format > FORMAT and "; install a later one" or ""
    failure.input(
      "this result has format %d, and this gcsim reads %d%s",
      result.format,
      FORMAT,
      advice
    )
  end
  check_heading(result, "")
  if result.error then
    result.stats, result.samples = nil, nil
  else
    check_figures(result, "")
    check_rank(result)
  end
  return result, after
end

--- Each result also gets `file`, the name of this one.
---@param path string A path, or `-` for standard input.
---@return gcsim.Result[] list Empty for an empty file, such as a command that was stopped leaves.
function reader.read(path)
  local input <close> = inputs.open(path, "json")
  local source, list, position, open_arrays = input:text(), {}, 1, 0
  local function refuse(message)
    local _, breaks = source:sub(1, position - 1):gsub("\n", "")
    failure.input("%s:%d: %s", input.name, breaks + 1, message)
  end
  -- Decoding a heap snapshot, named by mistake, would take minutes.
  if source:find("%S") and not source:find('"format"%s*:') then
    refuse("there is no result here; " .. HOW_TO_SAVE)
  end
  while source:find("[^%s,]", position) do
    position = source:find("[^%s,]", position) --[[@as integer]]
    local mark = source:match("^\u{FEFF}", position) or source:match("^[][]", position)
    open_arrays = open_arrays + (mark == "[" and 1 or mark == "]" and -1 or 0)
    if mark and open_arrays >= 0 then
      position = position + #mark
    else
      local ok, result, after = pcall(read_one, source, position)
      if not ok then
        refuse(failure.message(result))
      end
      result.file, list[#list + 1], position = input.name, result, after
    end
  end
  if open_arrays > 0 then
    refuse("the file ends inside a list, so it is cut short")
  end
  return list
end

return reader
