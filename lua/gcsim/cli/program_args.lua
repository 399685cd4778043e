--- The arguments of a command that runs a Lua program: `SCRIPT [ARGS...]`.
local tables = require "gcsim.tables"

local program_args = {}

---@param command table An argparse command.
function program_args.add(command)
  command:argument("script", "A Lua program, or - for standard input. What follows it is its own.")
end

--- The command line that would run it without gcsim.
---@param args table What argparse parsed.
---@return string[] words The interpreter, the script and its arguments.
function program_args.words(args)
  local first = 0
  while arg and arg[first - 1] do
    first = first - 1
  end
  return tables.append({ first < 0 and arg[first] or "lua5.4", args.script }, args.arguments)
end

return program_args
