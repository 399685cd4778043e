local files = require "spec.support.files"
local process = require "spec.support.process"

local function run_page(path)
  local runner = files.root .. "/spec/support/run_page.lua"
  local folder = files.folder()
  if path == files.root .. "/README.md" then -- its commands are typed in a clone
    process.run { "cp", "-R", files.root .. "/lua", files.root .. "/spec", folder }
  end
  return process.run({ "lua5.4", runner, path }, { cwd = folder })
end

local pages = files.manual()
table.insert(pages, 1, "README.md")

for _, page in ipairs(pages) do
  describe(page, function()
    it("has examples that work #long", function()
      local result = run_page(files.root .. "/" .. page)
      assert.equal(0, result.status, result.stderr)
    end)

    it("links to files that exist", function()
      local folder = page:match("^.*/") or ""
      local prose = files.read(page):gsub("```.-```", ""):gsub("`.-`", "")
      for target in prose:gmatch("%]%(([^):#]+)[#)]") do
        assert.is_true(files.exists(folder .. target), target)
      end
    end)
  end)
end

describe("the README", function()
  it("links to every page, and to the changelog", function()
    local readme = files.read("README.md")
    for _, page in ipairs { "CHANGELOG.md", table.unpack(files.manual()) } do
      assert.is_truthy(readme:find("](" .. page, 1, true), page)
    end
  end)
end)

describe("the architecture's example of a collector", function()
  it("compiles against the core", function()
    local source = files.read("docs/architecture.md"):match("```c\n(.-)```")
    local path = files.temp("example.c", source)
    local result =
      process.run { "cc", "-std=c11", "-Isrc", "-Wall", "-Werror", "-fsyntax-only", path }
    assert.equal(0, result.status, result.stderr)
  end)
end)

describe("the runner of examples", function()
  local function run(...)
    return run_page(files.temp("page.md", table.concat({ ... }, "\n")))
  end

  it("runs a page's blocks in order, with shared variables and files", function()
    local result = run(
      "```lua\n-- one.lua\nreturn 1\n```",
      "```lua\nlocal n = dofile 'one.lua'\n```",
      "```lua\nreturn { n }\n```",
      "```console\n$ cp one.lua \\\n  two.lua\nsome output\n$ false # exits 1\n```",
      "```sh\n$ false\n```",
      "```lua\nprint(n, dofile 'two.lua') --> 1 1\nprint('a\\nb')\n--> a\n--> b\n```"
    )
    assert.equal(0, result.status, result.stderr)
  end)

  for fault, block in pairs {
    ["an error"] = "```lua\nerror('no')\n```",
    ["a syntax error"] = "```lua\nlocal = 1\n```",
    ["a wrong result"] = "```lua\nprint(1) --> 2\n```",
    ["a result that is never printed"] = "```lua\nlocal _ = 1 --> 1\n```",
    ["a command that fails"] = "```console\n$ false\n```",
    ["a command that should fail"] = "```console\n$ true # exits 1\n```",
  } do
    it("gives the line of " .. fault, function()
      local result = run("# Title", block)
      assert.equal(1, result.status)
      assert.matches("page.md:3:", result.stderr, 1, true)
    end)
  end
end)
