--- The files that `gcsim check` finds in a folder: its own, and those of the folders in it, as when
--- each student has one.
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local submissions = {}

---@param path string
---@return boolean
function submissions.is_folder(path)
  return (pcall(core.list_directory, path))
end

--- The files beside this one that it names in a `require`.
---@param path string
---@return string[]
local function required_by(path)
  local ok, script = pcall(scripts.read, path)
  local paths = {}
  for name in scripts.required_names(ok and script.text or "") do
    tables.append(paths, script:paths_beside(name))
  end
  return paths
end

---@param path string
---@param reason string
local function pass_over(path, reason)
  console.note("%s is not checked: %s", text.line(path), text.line(reason))
end

---@param folder string
---@param is_inner? boolean
---@return string[]
local function list(folder, is_inner)
  local names = core.list_directory(folder)
  table.sort(names)
  if is_inner and not names[1] then
    pass_over(folder, "it is empty")
  end
  local paths = {}
  for _, name in ipairs(names) do
    local path = folder:gsub("/*$", "/", 1) .. name
    local is_folder = submissions.is_folder(path)
    tables.append(paths, is_folder and not is_inner and list(path, true) or { path })
  end
  return paths
end

--- Every file that it passes over gets a note, so that no student goes missing unseen.
---@param folder string
---@return string[]
local function in_folder(folder)
  local paths, users = list(folder), {}
  for _, path in ipairs(paths) do
    for _, module in ipairs(scripts.is_path(path) and required_by(path) or {}) do
      users[module] = module ~= path and path or users[module]
    end
  end
  return tables.map(paths, function(path)
    if users[path] then
      pass_over(path, users[path] .. " requires it")
    elseif path:find("%-failure%.lua$") then
      pass_over(path, "its name is that of a scenario")
    elseif submissions.is_folder(path) then
      pass_over(path, "it is a folder two levels down; name it too")
    elseif not scripts.is_path(path) then
      pass_over(path, "it is no .lua file")
    else
      return path
    end
  end)
end

--- Replaces each folder by its files.
---@param paths string[]
---@return string[]
function submissions.expand(paths)
  local files = {}
  for _, path in ipairs(paths) do
    local found = submissions.is_folder(path) and in_folder(path) or { path }
    if not found[1] then
      failure.usage("the folder %s has no .lua file to check", path)
    end
    tables.append(files, found)
  end
  return files
end

return submissions
