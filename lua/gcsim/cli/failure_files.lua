--- Where `gcsim check` writes the scenario of each file that fails.
local destinations = require "gcsim.cli.destination"
local failure = require "gcsim.failure"
local make_folder = require("gcsim.files").make_folder
local scripts = require "gcsim.run.script"
local submissions = require "gcsim.cli.submissions"

local failure_files = {}

failure_files.DEFAULT = "gcsim-failures/"

--- The folders that all the paths start with.
---@param paths string[]
---@return string
function failure_files.shared_folder(paths)
  local shared = paths[1]:match("^.*/") or ""
  for _, path in ipairs(paths) do
    while path:sub(1, #shared) ~= shared do
      shared = shared:match("^(.*/).") or ""
    end
  end
  return shared
end

--- A file name for each marker. They differ even where letter case does not count.
---@param markers string[]
---@return string[]
local function names_for(markers)
  local names, taken, shared = {}, {}, #failure_files.shared_folder(markers)
  for index, path in ipairs(markers) do
    local stem = path:sub(shared + 1):gsub("%.[Ll][Uu][Aa]$", ""):gsub("^[./]+", ""):gsub("/", "-")
    while taken[stem:lower()] do
      stem = stem .. "-" .. index
    end
    names[index], taken[stem:lower()] = stem .. "-failure.lua", true
  end
  return names
end

--- Checks `--output` before the work begins.
---@param output string
---@param names string[] The files' paths, or a name for the built-in configuration.
---@return fun(index: integer, scenario: string): string save Returns the path that it wrote.
function failure_files.plan(output, names)
  local is_file = #names == 1 or scripts.is_path(output)
  if output == "" or is_file and not output:find("/$") and not submissions.is_folder(output) then
    if #names > 1 then
      failure.usage("with several files, --output takes a folder, not '%s'", output)
    end
    local destination = destinations.claim("--output", output, names)
    return function(_, scenario)
      destination:write(scenario)
      return output
    end
  end
  local files, folder = names_for(names), output:gsub("/*$", "/", 1)
  return function(index, scenario)
    make_folder(folder)
    destinations.claim("--output", folder .. files[index], names):write(scenario)
    return folder .. files[index]
  end
end

return failure_files
