--- Standard output for results; standard error for messages and a line of progress. All of it may
--- hold users' names, so none of it can steer the terminal.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local text = require "gcsim.format.text"

local console = {}

local stdout = io.stdout
local shows_status = core.is_terminal(io.stderr) and os.getenv("TERM") ~= "dumb"
local status_visible = false

--- Replaces the line of progress, if standard error is a terminal. Nil erases it.
---@param line? string
function console.status(line)
  if shows_status and (line or status_visible) then
    -- Wrapping is off meanwhile: a line that wrapped could not be erased.
    io.stderr:write("\r\27[K", line and "\27[?7l" .. text.line(line) .. "\27[?7h" or "")
    status_visible = line ~= nil
  end
end

---@param written any
---@param problem? string
local function check(written, problem)
  if not written then
    failure.input("cannot write to standard output: %s", problem)
  end
end

--- For people to read.
---@param ... string
function console.write(...)
  console.status(nil)
  check(stdout:write(text.lines(table.concat { ... })))
end

--- JSON or CSV, which a program must get exactly as it is.
---@param data string
function console.write_data(data)
  console.status(nil)
  check(stdout:write(core.is_terminal(stdout) and text.lines(data) or data))
end

function console.flush()
  check(stdout:flush())
end

---@param message string
function console.complain(message)
  console.status(nil)
  stdout:flush()
  io.stderr:write("gcsim: ", text.lines(message), "\n")
end

---@param format string
---@param ... any
function console.note(format, ...)
  console.complain("note: " .. format:format(...))
end

--- Decides where users' code prints. Only a table shares standard output with it.
---@param format string The value of --format.
function console.route_prints(format)
  local target = format == "table" and stdout or io.stderr
  io.output(target)
  rawset(io, "stdout", target)
  rawset(_G, "print", function(...)
    local values = table.pack(...)
    for i = 1, values.n do
      values[i] = tostring(values[i])
    end
    console.status(nil)
    target:write(table.concat(values, "\t"), "\n")
    target:flush()
  end)
end

return console
