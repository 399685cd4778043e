-- An error in a user's file names that file, and never a line of gcsim's own.
local files = require "spec.support.files"
local process = require "spec.support.process"

local function complaint(line, source)
  local folder = files.folder()
  files.write(folder .. "/mine.lua", source)
  files.write(folder .. "/circle.lua", "\n\nrequire 'circle'")
  local run = process.run("gcsim " .. line, { cwd = folder })
  assert.not_equal(0, run.status)
  assert.not_matches("/[%w_]+%.lua:%d", run.stdout .. run.stderr)
  return run.stdout .. run.stderr
end

local IN_ANY_FILE = {
  ["\nrequire 'absent'"] = "mine.lua:2: module 'absent' not found",
  ["return function()\nrequire 'absent' end"] = "mine.lua:2: module 'absent' not found",
  ["\nrequire()"] = "mine.lua:2: bad argument",
  ["error('too few', 3)"] = "mine.lua: too few",
  ["require 'circle'"] = "circle.lua:3: module 'circle' is required in a circle",
}

local IN_A_SCENARIO = {
  ["return function() error('too few', 2) end"] = "too few",
  ["return function(vm) return vm:dot(5) end"] = "expected an object's handle",
  ["return function() print(setmetatable({}, { __tostring = next })) end"] = "mine.lua",
  ["return function() error(setmetatable({}, { __tostring = next })) end"] = "a table value",
}

for line, cases in pairs {
  ["run mine.lua"] = { IN_ANY_FILE, IN_A_SCENARIO },
  ["minheap mine.lua"] = { IN_ANY_FILE, IN_A_SCENARIO },
  ["survival mine.lua"] = { IN_ANY_FILE, IN_A_SCENARIO },
  ["run tour --strategy mine.lua"] = { IN_ANY_FILE },
  ["run tour --heap-size 4kB --collector mine.lua"] = { IN_ANY_FILE },
} do
  describe("gcsim " .. line, function()
    for _, sources in ipairs(cases) do
      for source, message in pairs(sources) do
        it("places the error of " .. source:gsub("\n", " "), function()
          assert.matches(message, complaint(line, source), 1, true)
        end)
      end
    end
  end)
end
