local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local flags = require "gcsim.cli.flags"
local inputs = require "gcsim.run.input"
local inspection = require "gcsim.cli.inspection"
local notes = require "gcsim.cli.notes"
local output = require "gcsim.cli.output"
local tables = require "gcsim.tables"
local view = require "gcsim.cli.views.inspection"

local MOST_RETAINERS = 1000

local KEYS = { "format", "file", "id", "label", "objects", "bytes" }
local OBJECT_COLUMNS =
  { "id", "label", "bytes", "retained_objects", "retained_bytes", "depth", "chain" }
local LABEL_COLUMNS = { "label", "count", "bytes", "retained_objects", "retained_bytes" }

---@param text string
---@return integer
local function parse_top(text)
  local top = math.tointeger((flags.number("--top", text)))
  if not top or top < 0 or top > MOST_RETAINERS then
    failure.usage("--top takes an integer from 0 to %d, not '%s'", MOST_RETAINERS, text)
  end
  return top --[[@as integer]]
end

--- DevTools writes an id as @17, and a trace as O17.
---@param text string
---@return integer
local function parse_id(text)
  local id = tonumber(text:match("^%s*[@Oo]?(%d+)%s*$") or "")
  if math.type(id) ~= "integer" then
    failure.usage("--why takes an object's id in the file, such as 17, @17 or O17, not '%s'", text)
  end
  return id --[[@as integer]]
end

---@param params string[]
---@return string[]? names Nil if there are none.
local function parse_cut(params)
  local names = tables.map(params, function(param)
    return param:match("^cut=(.*)") or failure.usage("--param takes only cut=NAME, not '%s'", param)
  end)
  return names[1] and names
end

--- A snapshot keeps its unreachable nodes. A trace is collected as it runs and at its end, so
--- that memory follows its live heap.
---@param vm gcsim.VM
---@param input gcsim.Input
---@param cut? string[]
local function fill(vm, input, cut)
  if cut and input.format == "trace" then
    failure.usage("only a heap snapshot has properties to cut, and %s is a trace", input.name)
  end
  input:fill(vm, cut)
  if input.format == "trace" then
    input:collect(vm)
  end
end

---@param format "table"|"json"|"csv"
---@param name string The file's.
---@param found table
---@param as_text fun(found: table, name: string): string
local function write(format, name, found, as_text)
  if format == "json" then
    output.rows("json", KEYS, { tables.merge(found, { format = 1, file = name }) })
  elseif format == "table" then
    console.write(as_text(found, name))
  elseif found.labels then
    output.rows("csv", LABEL_COLUMNS, found.labels)
  else
    local rows = tables.map(found.retainers or { found }, function(object)
      return tables.merge(object, { chain = view.chain(object) })
    end)
    output.rows("csv", OBJECT_COLUMNS, rows)
  end
end

---@type gcsim.Command
return {
  summary = "Show the shape of a heap snapshot or a trace, and what retains most of it.",
  usage = "FILE [options]",
  examples = {
    "gcsim inspect app.heapsnapshot --top 20",
    "gcsim inspect app.heapsnapshot --by label",
    "gcsim inspect app.heapsnapshot --why 106275",
    "gcsim inspect app.heapsnapshot --param cut=cache --format json",
  },

  configure = function(command)
    command:argument("file", "A .heapsnapshot, a .trace, or - for standard input."):argname("FILE")
    command
      :option("--top", "How many of the largest retainers or labels to show.", "10")
      :argname("N")
    command
      :option("--by", "Add up the objects that share a label.")
      :choices({ "label" })
      :argname("label")
    command:option("--why", "Show what holds the object with this id in the file."):argname("ID")
    command
      :option("--param", "Clear a snapshot's properties of that name first. Repeat it for more.")
      :argname("cut=NAME")
      :count("*")
    output.add_format(command)
  end,

  run = function(args)
    local top, id, cut = parse_top(args.top), args.why and parse_id(args.why), parse_cut(args.param)
    if id and args.by then
      failure.usage("--why explains one object, and --by adds up all; give one of them")
    end
    local input <close> = inputs.open(args.file)
    local vm <close>, name = core.new(), input.name
    fill(vm, input, cut)
    if id then
      local object = vm:find(id)
        or failure.input("%s has no object %d, or it has been freed", name, id)
      local found = inspection.explain(vm, object --[[@as gcsim.Handle]])
      write(args.format, name, found, view.explanation)
    elseif args.by then
      write(args.format, name, inspection.by_label(vm, top), view.census)
    else
      write(args.format, name, inspection.survey(vm, top), view.survey)
    end
    if cut then
      local survivors = input:collect(vm)
      vm:close() -- one heap at a time
      notes.idle_cut(input, cut, survivors)
    end
  end,
}
