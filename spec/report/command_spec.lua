local dkjson = require "dkjson"
local files = require "spec.support.files"
local fixtures = require "spec.report.fixtures"
local process = require "spec.support.process"

local stack = fixtures.result({ strategy = "stack" }, { 1, 2, 3 })
local queue = fixtures.result({ strategy = "queue" }, { 4, 5, 6 })
local SAVED = fixtures.lines(stack, queue)

local folder
local function run(line, stdin)
  return process.run(line, { cwd = folder, stdin = stdin })
end

local function read(name)
  return files.read(folder .. "/" .. name)
end

local function write(name, text)
  files.write(folder .. "/" .. name, text)
end

local function refuses(status, message, line)
  local outcome = run(line)
  assert.equal(status, outcome.status, outcome.stderr)
  assert.matches(message, outcome.stderr, 1, true)
  assert.matches("^gcsim: [^\n]*\n$", outcome.stderr)
  assert.equal("", outcome.stdout)
end

before_each(function()
  folder = files.folder()
end)

describe("gcsim report", function()
  local function page_of(text)
    local outcome = run("gcsim report - --html out.html", text)
    assert.equal(0, outcome.status, outcome.stderr)
    return read("out.html")
  end

  it("draws from saved results the page that the run drew #long", function()
    for _, command in ipairs { "run article", "compare article --max-heap 100,inf" } do
      local saved = run("gcsim " .. command .. " --format json --html direct.html").stdout
      local from_saved = page_of(saved):gsub("<dt>read from</dt><dd>standard input</dd>", "")
      assert.equal(read("direct.html"), from_saved)
    end
  end)

  local function pretty(value)
    return dkjson.encode(dkjson.decode(value, 1, dkjson.null), { indent = true })
  end
  local array = "[" .. SAVED:gsub("\n", ",", 1) .. "]"

  for form, text in pairs {
    ["CRLF and blank lines"] = "\r\n" .. SAVED:gsub("\n", "\r\n\r\n"),
    ["joined arrays with byte-order marks"] = SAVED:gsub("[^\n]+", "\u{FEFF}[%0]"),
    ["joined files with byte-order marks"] = SAVED:gsub("[^\n]+", "\u{FEFF}%0"),
    ["no last line break"] = SAVED:sub(1, -2),
    ["pretty-printed objects"] = SAVED:gsub("[^\n]+", pretty),
    ["an array"] = array,
    ["a pretty-printed array"] = pretty(array),
    ["numbers in another form"] = SAVED:gsub(":1000000,", ":1e6,"):gsub('"live":500', "%0.0", 1),
    ["fields that it does not know, or null"] = SAVED:gsub('"seed"', '"new":[1],"error":null,%0'),
  } do
    it("reads " .. form, function()
      assert.are_not.equal(SAVED, text)
      assert.equal(page_of(SAVED), page_of(text))
    end)
  end

  local first, second = SAVED:match("(.-\n)(.*)")
  for message, text in pairs {
    ["r.json is empty"] = "",
    ["r.json is not plain text"] = SAVED:gsub(".", "%0\0"),
    ["r.json:1: there is no result here"] = "scenario,strategy\narticle,stack\n",
    ["r.json:2: this result is cut short"] = first .. second:sub(1, 900) .. "\n" .. first,
    ["r.json:3: this result is cut short or is not JSON"] = SAVED .. "gcsim: note: a stray line\n",
    ["r.json:3: this is not a result"] = SAVED .. "{}",
    ["the file ends inside a list"] = "[" .. SAVED,
    ["nested too deeply"] = SAVED .. ('{"a":'):rep(300000),
    ["r.json:3: this result has format 2, and this gcsim reads 1"] = SAVED .. '{"format":2}',
    ["r.json:2: stats.pauses is missing"] = first .. second:gsub('"pauses"', '"other"'),
    ["r.json:1: timeline[0].bytes_max must be a whole"] = SAVED:gsub('"bytes_max":', "%0-"),
    ["r.json:1: options.heap_size must be a whole number from 1"] = SAVED:gsub(
      '"options":{',
      '%0"heap_size":0,'
    ),
    ["r.json:1: space_map.bin_bytes is missing"] = SAVED:gsub('"seed"', '"space_map":{},%0'),
    ["r.json:1: rank[0].odd must be a whole"] = SAVED:gsub(
      '"stats":{',
      '"rank":"odd",%0"odd":"x",'
    ),
    ["r.json:1: samples must be a list of 1 to"] = SAVED:gsub('"samples":%b[]', '"samples":[]'),
  } do
    it("says: " .. message, function()
      write("r.json", text)
      write("out.html", "as it was")
      refuses(1, message, "gcsim report r.json --html out.html")
      assert.equal("as it was", read("out.html"))
    end)
  end

  it("merges a run that failed, and passes over an empty file with a note", function()
    local failed = run("gcsim run fragments --heap-size 1kB --format json >failed.json")
    assert.equal(1, failed.status)
    assert.matches("out of memory", failed.stderr)
    write("r.json", SAVED)
    write("empty.json", "")
    local merged = run("gcsim report r.json failed.json empty.json --html out.html")
    assert.equal("gcsim: note: left out: empty.json is empty\n", merged.stderr)
    assert.matches("The run of fragments failed.*out of memory", read("out.html"))
  end)

  it("merges a grid from GNU parallel #long", function()
    if not process.has("parallel") then
      pending("GNU parallel is not installed")
    end
    local html = page_of(
      run(
        "parallel --jobs 1 gcsim compare article --collector {} --threshold 1k,2k --format json "
          .. "::: mark-sweep copying"
      ).stdout
    )
    assert.equal(1 + 4, #fixtures.texts(html, "tr"))
  end)
end)

describe("a scenario that asks for a decimal comma", function()
  it("changes no number in a page or a trace #long", function()
    if run("localedef -i de_DE -f ISO-8859-1 ./de_DE").status ~= 0 then
      return pending("needs localedef and the source of de_DE")
    end
    write("s.lua", 'return function(vm) assert(os.setlocale("de_DE")) vm:churn(2500) end')
    for _, command in ipairs { "run s.lua", "compare s.lua --growth 1.5,2.5" } do
      local line = "gcsim " .. command .. " --format json --html out.html --trace-events out.trace"
      write("r.json", process.run(line, { cwd = folder, env = { LOCPATH = folder } }).stdout)
      run("gcsim report r.json --html plain.html")
      assert.equal(
        read("plain.html"):gsub("<dt>read from</dt><dd>r.json</dd>", ""),
        read("out.html")
      )
      assert.matches('"ts":%d+%.%d', read("out.trace"))
      assert.is_table((dkjson.decode(read("out.trace"))))
    end
  end)
end)

describe("an output file", function()
  local SCENARIO = 'return function() io.open("ran", "w"):close() end'

  before_each(function()
    write("s.lua", SCENARIO)
    write("r.txt", SAVED)
    write("marker.lua", "return function() end")
  end)

  for line, refusal in pairs {
    ["run s.lua --html missing/out.html"] = { 1, "cannot write missing/out.html: No such file" },
    ["compare s.lua --trace-events ."] = { 1, "cannot write .: Is a directory" },
    ["run s.lua --html -"] = { 2, "--html takes the path of a file" },
    ["run s.lua --html ./s.lua"] = { 2, "would overwrite s.lua" },
    ["run s.lua --trace-events link"] = { 2, "would overwrite s.lua" },
    ["run - --html s.lua < s.lua"] = { 2, "would overwrite standard input" },
    ["compare s.lua --strategy stack,marker.lua --html marker.lua"] = { 2, "overwrite marker.lua" },
    ["run s.lua --html out --trace-events ./out"] = { 2, "would overwrite out" },
    ["report r.txt --html r.txt"] = { 2, "would overwrite r.txt" },
    ["report --html a.json r.txt"] = { 2, "--html names the page to write" },
  } do
    it("is refused at once in: " .. line, function()
      run("ln -s s.lua link")
      refuses(refusal[1], refusal[2], "gcsim " .. line)
      assert.equal("link\nmarker.lua\nr.txt\ns.lua\n", run("ls").stdout)
      assert.same({ SCENARIO, SAVED }, { read("s.lua"), read("r.txt") })
    end)
  end

  it("is not left behind by a run that fails", function()
    refuses(1, "out of memory", "gcsim run article --max-heap 5 --html out.html")
    assert.is_false(files.exists(folder .. "/out.html"))
  end)

  it("may be a pipe", function()
    assert.matches("</html>\n$", run("gcsim report r.txt --html /dev/stdout | cat").stdout)
  end)

  it("reports a full disk", function()
    if not files.exists("/dev/full") then
      pending("this system has no /dev/full")
    end
    refuses(1, "cannot write /dev/full: No space", "gcsim report r.txt --html /dev/full")
  end)
end)
