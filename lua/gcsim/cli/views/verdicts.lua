--- What `gcsim check` finds: one verdict in full, or a row for each file. Each is written as soon
--- as it is known, so that an interrupted batch keeps its results.
local console = require "gcsim.cli.console"
local csv = require "gcsim.format.csv"
local failure_files = require "gcsim.cli.failure_files"
local growth = require "gcsim.check.growth"
local layout = require "gcsim.format.layout"
local output = require "gcsim.cli.output"
local shell = require "gcsim.cli.shell"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local trials = require "gcsim.check.trial"
local units = require "gcsim.format.units"
local writer = require "gcsim.check.writer"

local verdicts = {}

-- stylua: ignore
local COLUMNS = { "ok", "programs", "fault", "operations", "scenario", "error",
  "time", "work_growth", "space", "memory_growth", "left_out" }

local LONG_NAME, LEAST_REMARK = 30, 20 -- columns

---@class gcsim.Sheet
---@field format "table"|"json"|"csv"
---@field role? "strategy"|"collector" Nil for a built-in configuration.
---@field columns string[] The first holds the name.
---@field folder string What a table leaves out of each name, if they are long.
---@field name_width integer
---@field total integer
---@field passed integer
---@field scenario? string The path of the last one.
local Sheet = {}
Sheet.__index = Sheet

---@param name string
---@param verdict gcsim.Verdict
---@param failing? gcsim.Program
---@return string
function Sheet:headline(name, verdict, failing)
  if verdict.ok then
    return ("%s: passed %s\n"):format(name, units.several(verdict.programs, "program"))
  elseif not failing then
    local how = verdict.fault == "load" and " to load" or ""
    return ("%s: FAILED%s\n\n%s\n"):format(name, how, text.line(verdict.error))
  end
  local words = self.role == "collector" and failing.options.heap_size // 8
  local lines = tables.append(writer.legend(failing), verdict.program)
  return ("%s: FAILED on this program of %s%s\n\n    %s\n\n%s\n"):format(
    name,
    units.several(#verdict.program, "operation"),
    words and ", in a heap of " .. units.several(words, "word") or "",
    table.concat(lines, "\n    "),
    text.line(verdict.error)
  )
end

---@param name string
---@param verdict gcsim.Verdict
---@param scenario? string
---@param failing? gcsim.Program
function Sheet:write_in_full(name, verdict, scenario, failing)
  console.write(self:headline(text.line(name), verdict, failing))
  if verdict.growth and verdict.ok then
    local evidence = growth.describe(verdict.growth)
    console.write(("Time is %s: at worst, %s.\n"):format(verdict.time, evidence.time))
    console.write(("Space is %s: at worst, %s.\n"):format(verdict.space, evidence.space))
  end
  if verdict.left_out[1] then
    console.write(layout.paragraph("Left out: " .. table.concat(verdict.left_out, "; ") .. "."))
  end
  if scenario then
    local arguments = shell.quote(scenario)
      .. (self.role and (" --%s %s"):format(self.role, shell.quote(name)) or "")
    local page = shell.quote(scenario:gsub("%.[Ll][Uu][Aa]$", "") .. ".html")
    local watch = ("To watch it:     gcsim show %s --html %s\n"):format(arguments, page)
    local is_watchable = self.role == "collector" and verdict.fault ~= "kind" -- those are too long
    console.write("\n", is_watchable and watch or "")
    console.write("To see it again: gcsim run ", arguments, "\n")
  end
end

---@param cells string[] The name, the result, time, space and a remark.
function Sheet:write_cells(cells)
  local name, remark = text.line(cells[1]), text.line(cells[5])
  local line = name
    .. (" "):rep(self.name_width - text.width(name))
    .. ("  %-17s  %-11s  %-8s  "):format(table.unpack(cells, 2, 4))
  local room = math.max(layout.WIDTH - text.width(line), LEAST_REMARK)
  if text.width(remark) > room then
    remark = remark:sub(1, utf8.offset(remark, room - 2) - 1) .. "..."
  end
  console.write(((line .. remark):gsub(" +$", "")), "\n")
end

--- The row names the file already, so its errors need only the line.
---@param name string
---@param verdict gcsim.Verdict
---@return string
local function remark_on(name, verdict)
  local source, line, rest = (verdict.error or ""):match("^(.-):(%d+): (.*)")
  if source == name then
    return ("line %s: %s"):format(line, rest)
  elseif verdict.error and verdict.error:sub(1, #name + 1) == name .. " " then
    return "it" .. verdict.error:sub(#name + 1)
  end
  return verdict.error
    or verdict.left_out[1] and "left out: " .. table.concat(verdict.left_out, "; ")
    or ""
end

---@param name string
---@param verdict gcsim.Verdict
---@param scenario? string
---@return table
function Sheet:row_of(name, verdict, scenario)
  local row = tables.merge(verdict, {
    [self.columns[1]] = name,
    operations = verdict.program and #verdict.program,
    work_growth = verdict.growth and verdict.growth.work.factor,
    memory_growth = verdict.growth and verdict.growth.memory.factor,
    left_out = self.format == "csv" and table.concat(verdict.left_out, "; ") or nil,
  })
  row.scenario = scenario
  return row
end

---@param name string
---@param verdict gcsim.Verdict
---@param scenario? string Where its scenario was written.
---@param failing? gcsim.Program
function Sheet:add(name, verdict, scenario, failing)
  self.passed, self.scenario = self.passed + (verdict.ok and 1 or 0), scenario or self.scenario
  if self.format == "json" then
    output.rows("json", self.columns, { self:row_of(name, verdict, scenario) })
  elseif self.format == "csv" then
    local with_header = csv.encode(self.columns, { self:row_of(name, verdict, scenario) })
    console.write_data((with_header:gsub("^.-\n", "")))
  elseif self.total == 1 then
    self:write_in_full(name, verdict, scenario, failing)
  else
    local result = verdict.ok and "passed" or "FAILED " .. verdict.fault
    self:write_cells {
      name:sub(#self.folder + 1),
      result,
      verdict.time or "",
      verdict.space or "",
      remark_on(name, verdict),
    }
  end
  console.flush()
end

---@return boolean all_passed
function Sheet:finish()
  if self.format == "table" and self.total > 1 then
    local folder = self.scenario and text.line(self.scenario:match("^.*/"))
    console.write(("\n%d of %d passed."):format(self.passed, self.total))
    console.write(folder and (" The failing programs are in %s."):format(folder) or "")
    console.write("\nFor a whole verdict, check that file alone, or add --format csv.\n")
  end
  return self.passed == self.total
end

---@param names string[]
---@param folder string What they all start with, which does not count.
---@return integer
local function widest(names, folder)
  local width = 0
  for _, name in ipairs(names) do
    width = math.max(width, text.width(text.line(name:sub(#folder + 1))))
  end
  return width
end

---@param format "table"|"json"|"csv"
---@param names string[] The files, or the built-in configuration in words.
---@param role? "strategy"|"collector"
---@return gcsim.Sheet
function verdicts.open(format, names, role)
  local noun = trials.NOUNS[role or "strategy"]
  local self = { format = format, role = role, total = #names, passed = 0 }
  self.columns = { noun, table.unpack(COLUMNS) }
  setmetatable(self, Sheet)
  self.folder = widest(names, "") > LONG_NAME and failure_files.shared_folder(names) or ""
  self.name_width = math.max(#noun, widest(names, self.folder))
  if format == "csv" then
    output.rows("csv", self.columns, {})
  elseif format == "table" and #names > 1 then
    console.write(self.folder ~= "" and ("In %s:\n"):format(text.line(self.folder)) or "")
    self:write_cells { noun, "result", "time", "space", "remark" }
  end
  return self
end

return verdicts
