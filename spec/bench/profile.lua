-- What `gcsim profile` costs on real programs, whole command against whole command.
local bench = require "spec.bench.support"
local dkjson = require "dkjson"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local EXACT_SLOWDOWN, SAMPLED_SLOWDOWN, MEDIAN_ERROR_PERCENT, MEMORY_GROWTH = 4, 1.2, 5, 1.25
local LONGER, TOP_LINES = 3, 10
local SHORT_RUN, LONG_RUN = 2, 16
local JSON = "spec/bench/children/json.lua"

local lua = os.getenv("LUA")
local profiler = lua .. " lua/bin/gcsim profile"
local sampler = profiler .. " --sample 4096"

local function output_of(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("a")
end

-- The command's file, if it is a Lua script and not a shell's wrapper.
local function script_of(name)
  local path = output_of("command -v " .. name):match("[^\n]+")
  local file <close> = path and io.open(path)
  return file and file:read("l"):find("lua") and path
end

-- Each has its arguments for so many times the work.
local PROGRAMS = {
  {
    name = "luacheck",
    script = script_of("luacheck"),
    arguments = function(times)
      return "--no-cache --quiet" .. (" lua/gcsim/cli lua/gcsim/report"):rep(times)
    end,
  },
  {
    name = "dkjson",
    script = JSON,
    arguments = function(times)
      return 8 * times
    end,
  },
  {
    name = "busted",
    script = script_of("busted"),
    arguments = function(times)
      return ("--repeat %d spec/vm/objects_spec.lua"):format(4 * times)
    end,
  },
}

-- Debian installs luacheck for Lua 5.1 alone, though it runs on 5.4.
local DEBIAN_PATH = "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"
local environment = ("LUA_PATH_5_4='%s;%s' "):format(package.path, DEBIAN_PATH)

local function run(program, times, runner)
  local line = "%s%s %s %s 2>/dev/null"
  return output_of(line:format(environment, runner, program.script, program.arguments(times)))
end

-- The median time of the program alone, and under each runner the median of its ratio to the run
-- just before. Those two have met the machine at much the same speed.
local function times_of(program, times, runners)
  local alone = {}
  local trials = tables.map(runners, function(runner)
    return function()
      alone[#alone + 1] = bench.time(run, program, times, lua)
      return bench.time(run, program, times, runner) / alone[#alone]
    end
  end)
  local ratios = bench.interleave(trials, 3 * bench.rounds)
  return bench.median(alone), table.unpack(ratios)
end

local function bytes_by_line(program, times, runner)
  local profile, bytes = assert(dkjson.decode(run(program, times, runner .. " --format json"))), {}
  for _, site in ipairs(profile.sites) do
    local line = site.source .. ":" .. site.line
    bytes[line] = (bytes[line] or 0) + site.bytes
  end
  return bytes, profile
end

-- The exact profile needs no lifetimes for this, so it takes long steps.
local function errors_in_percent(program, times)
  local exact, profile = bytes_by_line(program, times, profiler .. " --step 1GB")
  local estimates, lines = bytes_by_line(program, times, sampler), tables.keys(exact)
  table.sort(lines, function(a, b)
    return exact[a] > exact[b]
  end)
  local errors = tables.map({ table.unpack(lines, 1, TOP_LINES) }, function(line)
    return 100 * math.abs((estimates[line] or 0) / exact[line] - 1)
  end)
  return errors, profile.bytes
end

local short = { { "program", "alone", "every block, over that", "4 kB, over that" } }
local long = { { "program", "allocated", "alone", "4 kB, over that", "median error, %", "worst" } }
for _, program in ipairs(PROGRAMS) do
  if program.script then
    local alone, exact, sampled = times_of(program, 1, { profiler, sampler })
    table.insert(short, {
      program.name,
      units.time(alone),
      bench.against(exact, "<=", EXACT_SLOWDOWN),
      bench.figure(sampled),
    })
    alone, sampled = times_of(program, LONGER, { sampler })
    local errors, bytes = errors_in_percent(program, LONGER)
    table.insert(long, {
      program.name,
      units.bytes(bytes),
      units.time(alone),
      bench.against(sampled, "<=", SAMPLED_SLOWDOWN),
      bench.against(bench.median(errors), "<=", MEDIAN_ERROR_PERCENT),
      bench.figure(math.max(table.unpack(errors))),
    })
  else
    table.insert(short, { program.name, "is not installed as a Lua script" })
  end
end
bench.print("gcsim profile on real programs: the time on the clock, start-up included.", short)
bench.print(
  (
    "Sampling, on %d times the work, where gcsim's start-up and its early collections weigh less. "
    .. "The errors are those of the bytes of the %d lines that allocate most."
  ):format(LONGER, TOP_LINES),
  long
)

local memory, shortest = { { "rounds", "alone", "profiled", "against the short run" } }, nil
for _, rounds in ipairs { SHORT_RUN, LONG_RUN } do
  local function peak(runner)
    return tonumber(output_of(("%s %s %d memory"):format(runner, JSON, rounds)):match("%d+"))
  end
  local alone, profiled = peak(lua), peak(profiler)
  local growth = shortest and bench.against(profiled / shortest, "<=", MEMORY_GROWTH) or ""
  shortest = shortest or math.max(profiled, 1)
  table.insert(memory, { tostring(rounds), units.bytes(alone), units.bytes(profiled), growth })
end
bench.print("The peak memory of the process, as dkjson runs longer on one document.", memory)
