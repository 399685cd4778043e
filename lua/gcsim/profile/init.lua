--- Profiles a real Lua program: a function in this state, or a script in a state of its own.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local findings = require "gcsim.profile.findings"
local settings = require "gcsim.run.settings"
local tables = require "gcsim.tables"

local profile = {}

local NUMBERS = { frames = { 1, 1, 16 }, step = { 0, 0, 1 << 40 } }
local PATHS = { "snapshot", "trace" }

---@class gcsim.ProfileSettings
---@field frames? integer How many lines of the call stack tell sites apart. By default 1.
---@field step? integer The bytes between forced collections. By default it follows the heap.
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
      failure.usage("unknown setting '%s': the settings are frames, snapshot, step, trace", name)
    end
  end
  return tables.merge(settings.complete(numbers, NUMBERS), paths)
end

---@param path string
---@param problem? string
local function check_written(path, problem)
  if problem then
    failure.input("cannot write %s: %s", path, problem)
  end
end

--- Calls `f`, and says which of its lines allocate, for how long, and which leak.
---@param f function An error in it is raised again.
---@param given? gcsim.ProfileSettings
---@return gcsim.Profile
function profile.call(f, given)
  local found = failure.blame_caller(function()
    if type(f) ~= "function" then
      failure.usage("the program must be a function, not a %s", type(f))
    end
    local chosen = profile.check(given)
    if chosen.snapshot then
      failure.open_to_write(chosen.snapshot, "ab"):close() -- to fail before the run, not after
    end
    local trace <close> = chosen.trace and failure.open_to_write(chosen.trace, "wb") or nil
    local vm <close> = chosen.snapshot and core.new()
    local counted = core.profile_call(vm, f, tables.merge(chosen, { trace = trace }))
    check_written(chosen.trace, counted.trace_error or trace and select(2, trace:flush()))
    if vm and counted.snapshot_live_bytes then
      vm:save(chosen.snapshot)
    end
    return (findings.complete(counted))
  end)
  return found
end

---@class gcsim.ScriptRun
---@field status integer
---@field profile gcsim.Profile
---@field histories gcsim.LineHistory[]

--- Runs a script as the interpreter would. One that cannot be loaded has said why, and gives nil.
---@param words string[] The interpreter, the script and its arguments.
---@param chosen gcsim.ProfileSettings From `check`.
---@param outputs { trace: file*?, vm: gcsim.VM?, prints_to_stderr: boolean } `vm` gets the heap.
---@return gcsim.ScriptRun?
function profile.script(words, chosen, outputs)
  local status, counted = core.profile_script(outputs.vm, words, tables.merge(chosen, outputs))
  if not counted then
    return nil
  end
  check_written(chosen.trace, counted.trace_error)
  local found, histories = findings.complete(counted)
  return { status = status, profile = found, histories = histories }
end

return profile
