-- The command, vm:save and the profiler all write files in one way.
local files = require "spec.support.files"
local process = require "spec.support.process"
local writer = require "gcsim.files"

local folder

before_each(function()
  folder = files.folder()
end)

local function run(line, ulimit)
  return process.run(line, { cwd = folder, ulimit = ulimit })
end

local function write(name, text)
  return files.write(folder .. "/" .. name, text)
end

local function read(name)
  return files.read(folder .. "/" .. name)
end

for name, line in pairs {
  ["a flag"] = "gcsim run tour >/dev/null --html %s",
  ["vm:save"] = [[lua5.4 -e 'local vm = require "gcsim".new() vm:build("list", 999) vm:save "%s"']],
} do
  describe("the file of " .. name, function()
    it("stays as it was when a write fails", function()
      write("old", "old")
      local result = run("trap '' XFSZ; " .. line:format("old"), { f = 4 })
      assert.equal(1, result.status)
      assert.matches("cannot write old: File too large", result.stderr)
      assert.same({ "old", "old\n" }, { read("old"), run("ls -A").stdout })
    end)

    it("keeps its permissions, and a link to it", function()
      run("echo old >real; umask 077; chmod 660 real; ln -s real link;" .. line:format("link"))
      assert.matches("link %-> real\n%-rw%-rw%-%-%-%-", run("ls -l link real").stdout)
      assert.is_true(#read("real") > 1000)
    end)

    it("has the user's usual permissions if it is new", function()
      assert.matches(
        "^%-rw%-r%-%-%-%-%-",
        run("umask 027;" .. line:format("a") .. ";ls -l a").stdout
      )
    end)

    it("is made at the end of links that dangle", function()
      run("mkdir a b; ln -s a/second first; ln -s ../b/real a/second;" .. line:format("first"))
      assert.equal(0, run("test -L first -a -L a/second").status)
      assert.is_true(#read("b/real") > 1000)
    end)

    it("is refused for a loop of links, or a link into no folder", function()
      run("ln -s loop loop; ln -s no/such lost")
      assert.matches("cannot write loop: .*[Ss]ymbolic link", run(line:format("loop")).stderr)
      assert.matches("cannot write lost: No such file", run(line:format("lost")).stderr)
    end)

    it("is written in place if only its folder is locked", function()
      -- Root may write anywhere, unless it gives up that right.
      local user = run("id -u").stdout == "0\n" and "setpriv --bounding-set=-dac_override " or ""
      if run(user .. "true").status ~= 0 then
        return pending("needs setpriv, or a user other than root")
      end
      run("mkdir locked; echo old | tee locked/open locked/shut; chmod a-w locked locked/shut")
      local statuses = {}
      for _, file in ipairs { "open", "shut", "new" } do
        statuses[file] = run(user .. line:format("locked/" .. file)).status
      end
      run("chmod u+w locked")
      assert.same({ open = 0, shut = 1, new = 1 }, statuses)
      assert.same({ true, "old\n" }, { #read("locked/open") > 1000, read("locked/shut") })
    end)

    it("may be a named pipe", function()
      local reader = "mkfifo pipe; cat pipe >copy &"
      assert.equal(0, run(reader .. line:format("pipe") .. "&& wait && test -p pipe").status)
      assert.is_true(#read("copy") > 1000)
    end)

    it("adds to the file behind a standard stream", function()
      write("log", "earlier\n")
      run(line:format("/dev/stderr") .. " 2>>log")
      assert.matches("^earlier\n[<{]", read("log"))
    end)
  end)
end

describe("a draft", function()
  for _, signal in ipairs { "HUP", "INT", "TERM", "PIPE", "KILL" } do
    it("leaves nothing behind after SIG" .. signal, function()
      write("old", "old")
      local script = files.temp(
        "draft.lua",
        ([[local draft = require "gcsim.files".draft "old"
        draft.file:write(("new"):rep(10000))
        io.popen("kill -%s $PPID"):close()
        draft:keep()]]):format(signal)
      )
      -- Whatever started the specs may have had this signal ignored, as nohup does.
      assert.not_equal(0, run({ "env", "--default-signal", "lua5.4", script }).status)
      assert.same({ "old", "old\n" }, { read("old"), run("ls -A").stdout })
    end)
  end

  it("leaves nothing behind when the reader of a profile goes away", function()
    local script = files.temp("loud.lua", "for i = 1, 1e5 do print(i, {}) end")
    run(("gcsim profile --trace a.trace %s | head -1"):format(script))
    assert.not_matches("%f[^\0\n]%.", run("ls -A").stdout)
  end)

  it("is dropped by an error", function()
    local path = write("old", "old")
    assert.has_error(function()
      writer.write(path, function(file)
        file:write("new")
        error("no", 0)
      end)
    end, "no")
    assert.equal("old", read("old"))
  end)

  it("goes where its path led when it was opened", function()
    local source = [[local draft = require "gcsim.files".draft "a"
      require "lfs".chdir "/"
      draft:write "new"]]
    assert.equal("", process.lua(source, { cwd = folder }).stderr)
    assert.equal("new", read("a"))
  end)

  it("names the cause of a failed write that went unnoticed", function()
    if not files.exists("/dev/full") then
      return pending("needs /dev/full")
    end
    local draft <close> = writer.draft("/dev/full")
    draft.file:write(("x"):rep(1 << 16))
    io.open(folder .. "/absent")
    assert.matches("/dev/full: No space", tostring(select(2, pcall(draft.keep, draft))))
  end)
end)

describe("a closed standard stream", function()
  local PRINTS = [[print "printed" io.stderr:write "printed" io.stdout:flush() local t = {}]]

  for _, closed in ipairs { "2>&-", ">&-", "<&- >&- 2>&-" } do
    it("puts nothing in the command's trace: " .. closed, function()
      write("app.lua", PRINTS)
      run("gcsim profile --format json --trace a.trace app.lua " .. closed)
      assert.matches("\na T1 O1 ", read("a.trace"))
      assert.not_matches("printed", read("a.trace"))
    end)

    it("puts nothing in a host's draft: " .. closed, function()
      write("app.lua", "require 'gcsim.files'.write('a', function() " .. PRINTS .. " end)")
      run("lua5.4 app.lua " .. closed)
      assert.equal("", read("a"))
    end)
  end

  it("is an error for the command that needs it", function()
    assert.matches("cannot write to standard output", run("gcsim list >&-").stderr)
    assert.matches("cannot read standard input", run("gcsim run - <&-").stderr)
  end)
end)

describe("a folder", function()
  it("is made with those above it, whatever its name", function()
    for _ = 1, 2 do
      writer.make_folder(folder .. "/-a b/$(c)//d/")
    end
    assert.is_true(files.exists(folder .. "/-a b/$(c)/d"))
  end)

  it("is refused below a file", function()
    local _, problem = pcall(writer.make_folder, write("a", "") .. "/b")
    assert.matches("cannot make the folder .*/a/b: Not a directory", tostring(problem))
  end)
end)
