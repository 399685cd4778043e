-- What the profiler's specs share.
local assert = require "luassert"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"

local support = {}

-- What Lua takes for a table with no parts, and for a long string beside its text.
support.TABLE_BYTES = _VERSION == "Lua 5.4" and 56 or 48
support.STRING_BYTES = _VERSION == "Lua 5.4" and 25 or 33

-- The start of a program, in which `library.NAME` is that function of library.c.
local library
function support.with_library(source)
  if not library then
    library = files.folder() .. "/library.so"
    local build = "${CC:-cc} -shared -fPIC -pthread -Wl,-z,nodelete %s -o %s"
      .. " -I${LUA_INCDIR:-/usr/include/lua5.4}"
    local built = process.run(build:format("spec/profile/library.c", process.quote(library)))
    assert.equal(0, built.status, built.stderr)
  end
  return ("local library = assert(package.loadlib(%q, 'open_library'))() %s"):format(
    library,
    source
  )
end

-- A new folder with the program as app.lua.
function support.folder_with(source)
  local folder = files.folder()
  files.write(folder .. "/app.lua", source)
  return folder
end

-- Runs a line of shell beside the program.
function support.run(source, line, options)
  options = options or {}
  options.cwd = support.folder_with(source)
  local result = process.run(line, options)
  result.folder = options.cwd
  return result
end

-- The profile of a program, and the command's result.
function support.profile(source, flags)
  local result = support.run(source, ("gcsim profile --format json %s app.lua"):format(flags or ""))
  return assert(dkjson.decode(result.stdout), result.stderr), result
end

-- Runs a program that may use gcsim itself, and returns what it prints.
function support.hosted(source)
  local result = support.run("local gcsim = require 'gcsim' " .. source, "lua5.4 app.lua")
  assert.equal(0, result.status, result.stderr)
  return result.stdout, result
end

-- The number of the first line that has this text.
function support.line_of(source, text)
  local before = source:sub(1, (assert(source:find(text, 1, true), text)))
  return select(2, before:gsub("\n", "")) + 1
end

function support.site(profile, line, type)
  for _, site in ipairs(profile.sites) do
    if site.line == line and site.type == type then
      return site
    end
  end
  return { objects = 0 }
end

-- Checks each comment "expect: TYPE N", the number of such objects that are born on its line.
function support.assert_counts(source, profile)
  local expected, found, line = {}, {}, 0
  for text in source:gmatch("[^\n]*") do
    local type, count = text:match("%-%- expect: (%a+) (%d+)")
    line = line + 1
    if type then
      expected[line], found[line] = tonumber(count), support.site(profile, line, type).objects
    end
  end
  assert.is_not_nil(next(expected))
  assert.same(expected, found)
end

return support
