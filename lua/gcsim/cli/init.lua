--- The command. Each file in commands/ is one subcommand, and returns a `gcsim.Command`.
local argparse = require "argparse"
local bundled = require "gcsim.bundled"
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local gcsim = require "gcsim"
local shell = require "gcsim.cli.shell"
local tables = require "gcsim.tables"

local cli = {}

---@class gcsim.Command
---@field summary string One line for `gcsim --help`.
---@field usage string What follows `gcsim NAME` in its help.
---@field examples? string[] Whole command lines.
---@field runs_program? boolean Whether the words after its last argument are a program's own. They
--- come untouched, as the list `args.arguments`.
---@field configure fun(command: table) Declares its arguments on an argparse command.
---@field run fun(args: table, command_line: string): integer? Returns the exit status, or nil.

local EXIT_FAILED, EXIT_USAGE = 1, 2

---@param text string
local function finish_with(text)
  console.write(text, "\n")
  console.flush()
  os.exit(0)
end

--- Replaces argparse's own way to fail, which exits with 1.
---@param parser table The parser or subcommand that met the mistake.
---@param message string
local function refuse(parser, message)
  failure.usage("%s\n%s (--help says more)", message, parser:get_usage())
end

--- Replaces argparse's own --help, which would not notice that its text was not written.
---@param parser table The parser or a subcommand.
local function add_help(parser)
  parser:add_help {
    action = function()
      finish_with(parser:get_help())
    end,
  }
end

--- To load every command would take longer than many of them run.
---@param first_word? string
---@return string[]
local function commands_needed(first_word)
  local all = bundled.names("cli/commands")
  return tables.contains(all, first_word) and { first_word } or all
end

---@param names string[]
---@return table parser
---@return table<string, gcsim.Command> commands
local function build_parser(names)
  local parser = argparse("gcsim", "A garbage-collector laboratory.")
    :usage("Usage: gcsim COMMAND ...")
    :epilog("To begin: gcsim list, then gcsim compare binary-trees. Each command has its --help.")
    :command_target("command")
    :require_command(false)
    :help_max_width(100)
  parser.error = refuse
  add_help(parser)
  parser:flag("--version", "Show the version and exit."):action(function()
    finish_with("gcsim " .. gcsim.version)
  end)
  local commands = {}
  for _, name in ipairs(names) do
    local command = require("gcsim.cli.commands." .. name)
    local subparser = parser:command(name, command.summary)
    subparser:usage(("Usage: gcsim %s %s"):format(name, command.usage))
    if command.examples then
      subparser:epilog("Examples:\n   " .. table.concat(command.examples, "\n   "))
    end
    add_help(subparser)
    command.configure(subparser)
    commands[name] = command
  end
  return parser, commands
end

--- The shortest start of `argv` that is a whole command is ours, and the rest is the program's.
---@param parser table
---@param argv string[]
---@return table? args
local function parse_up_to_program(parser, argv)
  for last = 2, #argv do
    local is_whole, args = parser:pparse(flags.join_values { table.unpack(argv, 1, last) })
    if is_whole then
      return tables.merge(args, { arguments = table.move(argv, last + 1, #argv, 1, {}) })
    end
  end
end

---@param argv string[]
---@return integer?
local function dispatch(argv)
  local parser, commands = build_parser(commands_needed(argv[1]))
  local runs_program = commands[argv[1]] and commands[argv[1]].runs_program
  local args = runs_program and parse_up_to_program(parser, argv)
    or parser:parse(flags.join_values(argv))
  if not args.command then
    failure.usage("a command is required\n\n%s", parser:get_help())
  end
  local command_line = "gcsim " .. table.concat(tables.map(argv, shell.quote), " ")
  local status = commands[args.command].run(args, command_line)
  console.flush()
  return status
end

---@param argv string[]
---@return integer status
function cli.main(argv)
  core.prepare_process()
  os.setlocale("C")
  local ok, outcome = pcall(dispatch, argv)
  if ok then
    return outcome or 0
  end
  console.complain(failure.message(outcome))
  return failure.kind(outcome) == "usage" and EXIT_USAGE or EXIT_FAILED
end

return cli
