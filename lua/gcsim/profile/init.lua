--- Profiles the Lua state that it runs in: one call, or all that happens until it is stopped.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local files = require "gcsim.files"
local findings = require "gcsim.profile.findings"
local settings = require "gcsim.run.settings"
local tables = require "gcsim.tables"

local profile = {}

local LARGEST = 1 << 40
local NUMBERS = { frames = { 1, 1, 16 }, sample = { 1, 1, LARGEST }, step = { 0, 0, LARGEST } }
local HOST_NUMBERS = tables.merge(NUMBERS, { sample = { 4096, 1, LARGEST } })
local PATHS = { "snapshot", "trace" }
local SPARE_CALLS, MOST_SPARE_CALLS = 100, 50000

--- Most users of gcsim never need these modules. They are loaded as a profile begins, since the
--- program may then move to a folder from which they cannot be found.
local function load_outputs()
  return require "gcsim.profile.outputs"
end

---@class gcsim.ProfilerSettings
---@field sample? integer The mean bytes between sampled blocks; 1 records every block.
---@field frames? integer How many lines of the call stack tell sites apart. By default 1.
---@field step? integer The bytes between forced collections.

---@class gcsim.ProfileSettings: gcsim.ProfilerSettings
---@field trace? string The path of a GarCoSim trace to write.
---@field snapshot? string The path of a heap snapshot to write.

---@param given? gcsim.ProfileSettings
---@return gcsim.ProfileSettings
function profile.check(given)
  local numbers, paths = tables.merge(failure.optional_table(given, "settings")), {}
  for _, name in ipairs(tables.keys(numbers)) do
    if tables.contains(PATHS, name) then
      paths[name], numbers[name] = numbers[name], nil
      if type(paths[name]) ~= "string" then
        failure.usage("%s must be a path, not a %s", name, type(paths[name]))
      end
    elseif not NUMBERS[name] then
      local names = table.concat(tables.append(tables.keys(NUMBERS), PATHS), ", ")
      failure.usage("unknown setting '%s': the settings are %s", name, names)
    end
  end
  local chosen = tables.merge(settings.complete(numbers, NUMBERS), paths)
  if chosen.trace and chosen.sample > 1 then
    failure.usage "a trace has every block, so it cannot be sampled"
  end
  return chosen
end

---@type gcsim.CoreProfiler? The one that `profile.start` has started, until it stops.
local started = nil
local holders = setmetatable({}, { __mode = "k" })

--- A console easily loses a profiler, which could then never be stopped.
local function close_if_lost()
  if started and collectgarbage() and not next(holders) then
    started:close()
    started = nil
  end
end

---@param depth integer
local function descend(depth)
  if depth > 0 then
    descend(depth - 1)
  end
end

--- The function runs deeper in the stack than it would without the profile. Lua would allocate for
--- that, so it is made to do so beforehand.
---@param spare_calls integer The depth that it has room for already.
local function deepen_stack(spare_calls)
  descend(math.min(spare_calls, MOST_SPARE_CALLS) + SPARE_CALLS)
end

--- Calls `f`, and says which of its lines allocate, for how long, and which leak.
---@param f function An error in it is raised again.
---@param given? gcsim.ProfileSettings
---@return gcsim.Profile
function profile.call(f, given)
  local result = failure.blame_caller(function()
    if type(f) ~= "function" then
      failure.usage("the program must be a function, not a %s", type(f))
    end
    local chosen, outputs = profile.check(given), load_outputs()
    close_if_lost()
    local snapshot <close> = chosen.snapshot and files.draft(chosen.snapshot)
    local trace <close> = chosen.trace and files.draft(chosen.trace)
    local profiler <close> =
      failure.ask(core.profiler, tables.merge(chosen, { trace = trace and trace.file }))
    local defined = debug.getinfo(f, "S")
    local subject = findings.name { source = defined.short_src, line = defined.linedefined }
    failure.call_users(subject, profiler.call, profiler, f, deepen_stack)
    local found = findings.complete(profiler:findings(true), subject)
    if trace and not found.counted.is_forked then
      trace:keep()
    end
    if snapshot and not found.counted.is_forked then
      found.profile.snapshot_live_bytes = outputs.write_snapshot(profiler, snapshot)
    end
    return outputs.publish(found)
  end)
  return result
end

---@class gcsim.Profiler
---@field package running? gcsim.CoreProfiler
---@field package last? gcsim.Profile The one that `stop` returned.
local Profiler = { __name = "gcsim.profiler" }
Profiler.__index = Profiler

---@param running gcsim.CoreProfiler
---@return gcsim.Profile
local function profile_so_far(running)
  local words = rawget(_G, "arg") -- a host may have none, and forbid unknown globals
  local script = type(words) == "table" and type(words[0]) == "string" and words[0]
  return load_outputs().publish(findings.complete(running:findings(true), script or "Lua"))
end

--- Forces a collection for a method, and blames a mistake on that method's caller.
---@param profiler gcsim.Profiler
---@return gcsim.CoreProfiler? running
local function collect(profiler)
  if getmetatable(profiler) ~= Profiler then
    error("a profiler's methods are called with a colon, as in profiler:report()", 3)
  end
  local running = profiler.running
  if running then
    local _, problem = failure.attempt(running.collect, running)
    if problem then
      error(problem, 3)
    end
  end
  return running
end

--- The profile since the start. It forces one full collection.
---@return gcsim.Profile
function Profiler:report()
  local running = collect(self)
  return running and core.unprofiled(profile_so_far, running) or self.last
end

--- Stops, and gives the last profile.
---@return gcsim.Profile
function Profiler:stop()
  local running = collect(self)
  if running then
    running:stop()
    local _ <close> = running
    self.running, started, holders[self] = nil, nil, nil
    self.last = profile_so_far(running)
  end
  return self.last
end

Profiler.__close = Profiler.stop

--- Starts a profiler, which goes on while the host does.
---@param given? gcsim.ProfilerSettings
---@return gcsim.Profiler
function profile.start(given)
  local profiler = setmetatable({}, Profiler)
  started = failure.blame_caller(function()
    local running = failure.ask(core.profiler, settings.complete(given, HOST_NUMBERS))
    load_outputs()
    close_if_lost()
    profiler.running, holders[profiler] = running, true
    failure.ask(running.start, running)
    return running
  end)
  return profiler
end

return profile
