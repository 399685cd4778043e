local bundled = require "gcsim.bundled"
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local tables = require "gcsim.tables"

local PAGES = files.manual()

local function prose(page)
  return (files.read(page):gsub("```.-```", ""))
end

local MANUAL = table.concat(tables.map(PAGES, prose))

local function assert_named(format, names)
  assert.is_true(#names > 0)
  local missing = tables.map(names, function(name)
    return not MANUAL:find(format:format(name), 1, true) and name or nil
  end)
  assert.same({}, missing)
end

describe("the manual", function()
  it("names every public function, method, option and figure", function()
    local vm <close> = gcsim.new()
    assert_named("`gcsim.%s", tables.keys(gcsim))
    assert_named("`%s(", tables.keys(core.methods))
    for _, fields in ipairs { core.options(vm), vm:collect(), vm:stats(), vm:timeline()[1] } do
      assert_named("`%s`", tables.keys(fields))
    end
  end)

  it("names every bundled scenario", function()
    assert_named("`%s`", bundled.names("scenarios"))
  end)

  it("names every command, and every flag that is no option of the VM", function()
    local commands = bundled.names("cli/commands")
    local vm <close> = gcsim.new()
    assert_named("`gcsim %s", commands)
    for _, command in ipairs(commands) do
      local flags = {}
      for flag in process.gcsim({ command, "--help" }).stdout:gmatch("%-%-(%l[%l-]*)") do
        flags[#flags + 1] = core.options(vm)[flag:gsub("-", "_")] == nil and flag or nil
      end
      assert_named("--%s", flags)
    end
  end)

  it("links to headings that exist", function()
    for _, page in ipairs { "README.md", "CHANGELOG.md", table.unpack(PAGES) } do
      for target, anchor in prose(page):gmatch("%]%(([^):#]*)#(.-)%)") do
        local path, anchors = target == "" and page or (page:match("^.*/") or "") .. target, {}
        for title in prose(path):gmatch("\n#+ ([^\n]+)") do
          anchors[title:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
        end
        assert.is_true(anchors[anchor], ("%s: %s#%s"):format(page, target, anchor))
      end
    end
  end)
end)
