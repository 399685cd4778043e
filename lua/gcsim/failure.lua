--- Errors that are the user's to fix. They carry no position until they leave the library, which
--- adds the caller's line, or the command, which turns their kind into an exit status.
local core = require "gcsim.core"
local places = require "gcsim.places"

local failure = {}

---@class gcsim.Failure
---@field kind "usage"|"input"
---@field message string
---@field details? gcsim.ErrorDetails Of the core's error that it passes on.
local Failure = {}

function Failure:__tostring()
  return self.message
end

--- Raises a mistake in the call: a wrong option, parameter or argument.
---@param format string
---@param ... any
function failure.usage(format, ...)
  error(setmetatable({ kind = "usage", message = format:format(...) }, Failure))
end

--- Raises a fault in what the call named: a scenario, a strategy's file or a heap's file.
---@param format string
---@param ... any
function failure.input(format, ...)
  error(setmetatable({ kind = "input", message = format:format(...) }, Failure))
end

--- Raises an error of the core as the fault of a file.
---@param name string
---@param problem string
---@param details? gcsim.ErrorDetails
function failure.blame(name, problem, details)
  error(
    setmetatable({ kind = "input", message = name .. ": " .. problem, details = details }, Failure)
  )
end

---@param problem any An error value.
---@return "usage"|"input"|nil kind Nil for an error that this module did not raise.
function failure.kind(problem)
  return getmetatable(problem) == Failure and problem.kind or nil
end

--- Any error value as text. A plain table's address would tell the reader nothing.
---@param problem any
---@return string
function failure.message(problem)
  local ok, text = pcall(tostring, problem)
  if not ok or problem == nil or text == ("%s: %p"):format(type(problem), problem) then
    return ("an error was raised with a %s value in place of a message"):format(type(problem))
  end
  return text
end

--- The details of an error that a larger heap would cure.
---@param problem any
---@return gcsim.ErrorDetails?
function failure.lack_of_room(problem)
  local details = failure.kind(problem) and problem.details or core.error_details(problem)
  return details and (details.kind == "out-of-memory" or details.kind == "thrashing") and details
    or nil
end

--- Whether an error is the one that the interpreter raises at Ctrl-C. Only its text shows that.
---@param problem any
---@return boolean
local function is_interrupt(problem)
  return type(problem) == "string" and problem:find("interrupted!$") ~= nil
end

local function pass_interrupt(ok, ...)
  if not ok and is_interrupt((...)) then
    error(..., 0)
  end
  return ok, ...
end

--- Like `pcall`, but Ctrl-C is nobody's fault, and goes on to the caller.
---@param f function
---@param ... any
---@return boolean ok
---@return any ...
function failure.pcall(f, ...)
  return pass_interrupt(pcall(f, ...))
end

--- Calls `f` for a public function, which must not tail-call this one. A failure is raised again at
--- the line that called the public function; any other error passes unchanged.
---@generic T
---@param f fun(): T
---@return T
function failure.blame_caller(f)
  local ok, outcome = pcall(f)
  if ok then
    return outcome
  elseif failure.kind(outcome) then
    error(tostring(outcome), 3)
  end
  error(outcome, 0)
end

--- Calls a user's function. After a tail call or `error(message, 2)`, its error points into the
--- library, so the name of the user's file takes the place of that line.
---@param name string
---@param f function
---@param ... any
---@return any value
function failure.call_users(name, f, ...)
  local ok, outcome = pcall(f, ...)
  if ok then
    return outcome
  end
  local bare = type(outcome) == "string" and places.relocate(outcome)
  error(bare and bare ~= outcome and name .. ": " .. bare or outcome, 0)
end

--- Calls a function of the core on the user's behalf. Its errors point at the nearest Lua line,
--- which here would be the library's own, so that position is dropped.
---@param f function
---@param ... any
---@return any value
---@return string? problem
---@return gcsim.ErrorDetails? details
function failure.attempt(f, ...)
  local ok, outcome = failure.pcall(f, ...)
  if ok then
    return outcome
  end
  return nil, places.relocate(failure.message(outcome)), core.error_details(outcome)
end

--- Like `attempt`, but raises the core's refusal as a mistake in the user's call.
---@param f function
---@param ... any
---@return any value
function failure.ask(f, ...)
  local value, problem = failure.attempt(f, ...)
  if problem then
    failure.usage("%s", problem)
  end
  return value
end

--- Checks an argument that is a table or is left out.
---@param value any
---@param name string
---@return table
function failure.optional_table(value, name)
  if value ~= nil and type(value) ~= "table" then
    failure.usage("%s must be a table, not a %s", name, type(value))
  end
  return value or {}
end

return failure
