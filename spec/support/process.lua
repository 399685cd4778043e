-- Child processes for specs. Each call waits, and returns { status, stdout, stderr }. A child that
-- a signal ends has the status 128 + the signal's number.
--
-- A child finds the checkout's modules, and `gcsim` and `lua5.4` on its PATH, from any folder.
-- That `lua5.4` is the Lua that runs the specs, whatever its version.
-- Options:
--   cwd      the folder to run in; by default the checkout
--   stdin    text for standard input; by default none
--   env      more environment variables, by name
--   ulimit   limits by flag, such as { s = 256, v = 100000 }; the CPU limit `t` is 120 s unless set
--   plain    true to leave out the sanitizers in CI; `ulimit` implies it
local files = require "spec.support.files"

local process = {}

-- What ends the names of this Lua's own environment variables, such as LUA_PATH_5_4.
process.VERSION_SUFFIX = _VERSION:gsub("Lua (%d)%.", "_%1_")

function process.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local function join(words)
  local quoted = {}
  for i, word in ipairs(words) do
    quoted[i] = process.quote(word)
  end
  return table.concat(quoted, " ")
end

local function capture(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("l")
end

-- Whether a program of this name is on the PATH.
function process.has(program)
  return capture("command -v " .. process.quote(program)) ~= nil
end

local function running_interpreter()
  local first = 0
  while arg[first - 1] do
    first = first - 1
  end
  return capture("command -v " .. process.quote(arg[first]))
end

local function make_bin(interpreter)
  local bin = files.folder()
  local commands = {
    ["lua5.4"] = { interpreter },
    gcsim = { interpreter, files.root .. "/lua/bin/gcsim" },
  }
  for name, words in pairs(commands) do
    local path = files.write(bin .. "/" .. name, ('#!/bin/sh\nexec %s "$@"\n'):format(join(words)))
    assert(os.execute("chmod +x " .. process.quote(path)))
  end
  return bin
end

local sanitized_lua = os.getenv("GCSIM_SANITIZED_LUA")
local plain_bin = make_bin(os.getenv("GCSIM_PLAIN_LUA") or running_interpreter())
local default_bin = sanitized_lua and make_bin(sanitized_lua) or plain_bin

local function from_anywhere(search_path)
  return (
    (";" .. search_path)
      :gsub(";%./", function()
        return ";" .. files.root .. "/"
      end)
      :sub(2)
  )
end

local function preamble(options)
  local bin = (options.plain or options.ulimit) and plain_bin or default_bin
  local lines = { "cd " .. process.quote(options.cwd or files.root), "ulimit -S -t 120" }
  local env = {
    PATH = bin .. ":" .. os.getenv("PATH"),
    ["LUA_PATH" .. process.VERSION_SUFFIX] = from_anywhere(package.path),
    ["LUA_CPATH" .. process.VERSION_SUFFIX] = from_anywhere(package.cpath),
  }
  for name, value in pairs(options.env or {}) do
    env[name] = value
  end
  for name, value in pairs(env) do
    lines[#lines + 1] = ("export %s=%s"):format(name, process.quote(value))
  end
  for flag, value in pairs(options.ulimit or {}) do
    lines[#lines + 1] = ("ulimit -%s %d"):format(flag, value)
  end
  return table.concat(lines, " && ")
end

-- Runs a line of shell, or a list of words that need no quoting.
function process.run(command, options)
  options = options or {}
  local folder = files.folder()
  local stdin = files.write(folder .. "/stdin", options.stdin or "")
  local stdout, stderr = folder .. "/stdout", folder .. "/stderr"
  local _, how, code = os.execute(
    ("exec <%s >%s 2>%s; %s || exit 125\n%s"):format(
      process.quote(stdin),
      process.quote(stdout),
      process.quote(stderr),
      preamble(options),
      type(command) == "table" and join(command) or command
    )
  )
  return {
    status = how == "signal" and 128 + code or code,
    stdout = files.read(stdout),
    stderr = files.read(stderr),
  }
end

-- Runs Lua source.
function process.lua(source, options)
  return process.run({ "lua5.4", files.temp("snippet.lua", source) }, options)
end

-- Runs the command with a list of arguments.
function process.gcsim(arguments, options)
  return process.run({ "gcsim", table.unpack(arguments) }, options)
end

return process
