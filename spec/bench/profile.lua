-- What `gcsim profile` costs on real programs, whole command against whole command.
local bench = require "spec.bench.support"
local dkjson = require "dkjson"
local units = require "gcsim.format.units"

local SLOWDOWN, MEMORY_GROWTH = 4, 1.25
local SHORT_RUN, LONG_RUN = 4, 40
local JSON = "spec/bench/children/json.lua"

local lua = os.getenv("LUA")
local profiler = lua .. " lua/bin/gcsim profile"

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

local PROGRAMS = {
  { "luacheck", script_of("luacheck"), "--no-cache --quiet lua/gcsim/cli lua/gcsim/report" },
  { "dkjson", JSON, "8" },
  { "busted", script_of("busted"), "--repeat 4 spec/vm/objects_spec.lua" },
}

-- Debian installs luacheck for Lua 5.1 alone, though it runs on 5.4.
local DEBIAN_PATH = "/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"
local environment = ("LUA_PATH_5_4='%s;%s' "):format(package.path, DEBIAN_PATH)

local times = { { "program", "allocated", "live peak", "alone", "profiled", "ratio" } }
for _, program in ipairs(PROGRAMS) do
  local name, script, arguments = table.unpack(program)
  local function run(runner)
    return output_of(("%s%s %s %s 2>/dev/null"):format(environment, runner, script, arguments))
  end
  if script then
    local profile = assert(dkjson.decode(run(profiler .. " --format json")))
    local alone, profiled = table.unpack(bench.interleave {
      function()
        return bench.time(run, lua)
      end,
      function()
        return bench.time(run, profiler)
      end,
    })
    table.insert(times, {
      name,
      units.bytes(profile.bytes),
      units.bytes(profile.peak_live_bytes),
      units.time(alone),
      units.time(profiled),
      bench.against(profiled / alone, "<=", SLOWDOWN),
    })
  else
    table.insert(times, { name, "is not installed as a Lua script" })
  end
end
bench.print("gcsim profile on real programs: the time on the clock, start-up included.", times)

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
