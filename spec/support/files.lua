-- Scratch files for specs. All are removed when busted exits.
local lfs = require "lfs"
local pl_dir = require "pl.dir"

local files = {}

-- The checkout: busted runs from its top.
files.root = lfs.currentdir()

local scratch
local made = 0

-- Makes an empty folder and returns its absolute path.
function files.folder()
  if not scratch then
    scratch = os.tmpname()
    assert(os.remove(scratch))
    assert(lfs.mkdir(scratch))
  end
  made = made + 1
  local path = scratch .. "/" .. made
  assert(lfs.mkdir(path))
  return path
end

-- Writes `text` to `path` and returns the path.
function files.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

-- Writes `text` to a file called `name` in a new folder, and returns its absolute path.
function files.temp(name, text)
  return files.write(files.folder() .. "/" .. name, text)
end

function files.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read("a"))
end

function files.exists(path)
  return lfs.attributes(path) ~= nil
end

-- The paths in `folder` whose names match the shell pattern `glob`, sorted.
function files.list(folder, glob)
  local paths = files.exists(folder) and pl_dir.getfiles(folder, glob) or {}
  table.sort(paths)
  return paths
end

-- The pages of the manual, at any depth below docs/, sorted.
function files.manual()
  local paths = pl_dir.getallfiles("docs", "*.md")
  table.sort(paths)
  return paths
end

function files.remove_all()
  if scratch then
    assert(pl_dir.rmtree(scratch))
    scratch = nil
  end
end

return files
