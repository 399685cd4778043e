local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"

local WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"

-- Between them, these free whatever a trace lets go of, as early as it can be freed.
local EAGER = { { policy = "fixed", threshold = 0 }, { collector = "refcount" } }

describe("gcsim_trace.h #long", function()
  local folder

  local function run(command)
    return process.run(command, { cwd = folder })
  end

  local function succeed(command)
    local result = run(command)
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  setup(function()
    folder = files.folder()
    succeed("gcsim header > gcsim_trace.h")
    succeed(("cc -std=c99 -O1 %s %s/spec/header/toy_vm.c -o toy"):format(WARNINGS, files.root))
  end)

  -- Each object's size and children, by its serial number.
  local function printed_graph(text)
    local graph = {}
    for serial, bytes, rest in text:gmatch("(%d+) (%d+)([^\n]*)\n") do
      local children = {}
      for child in rest:gmatch("%d+") do
        children[child] = (children[child] or 0) + 1
      end
      graph[serial] = { tonumber(bytes), children }
    end
    return graph
  end

  local function replayed_graph(options)
    local vm <close> = gcsim.new(options)
    vm:replay(folder .. "/toy.trace")
    vm:collect()
    local graph, found = {}, 0
    for id = 1, vm:stats().allocated do
      local object = vm:find(id)
      if object then
        local children = {}
        for slot = 1, vm:slots(object) do
          local child = vm:get(object, slot) and vm:label(vm:get(object, slot)):match("C(%d+)")
          children[child or "none"] = (children[child] or 0) + 1
        end
        children.none, found = nil, found + 1
        graph[vm:label(object):match("C(%d+)")] = { vm:bytes(object), children }
      end
    end
    return graph, found
  end

  for _, mode in ipairs { "", "barrier", "sloppy", "barrier sloppy" } do
    it(("writes a valid trace that ends in the VM's own graph: toy_vm %s"):format(mode), function()
      local largest = 0
      for seed = 1, 24 do
        local command = ("./toy toy.trace %d %d %s"):format(
          seed,
          ({ 1, 7, 100 })[seed % 3 + 1],
          mode
        )
        local expected = printed_graph(succeed(command))
        for _, options in ipairs(EAGER) do
          local graph, count = replayed_graph(options)
          assert.same(expected, graph, command)
          largest = math.max(largest, count)
        end
      end
      assert.is_true(largest > 20)
    end)
  end

  -- Runs the body of a C function, in which `a` to `d` are addresses, and gives its trace.
  local function program(body)
    files.write(
      folder .. "/case.c",
      '#define GCSIM_TRACE_IMPLEMENTATION\n#include "gcsim_trace.h"\n'
        .. "char a[1], b[1], c[1], d[1];\n"
        .. ("int main(void) { %s }\n"):format((body:gsub("%$", "gcsim_trace_")))
    )
    return run("cc case.c -o case && ./case")
  end

  local function lines_of(body)
    local result = program('$open("/dev/stdout", 2);' .. body)
    assert.same({ 0, "" }, { result.status, result.stderr })
    return (result.stdout:gsub("^%%.-\n", ""):gsub(" T1", ""):gsub("x L%d\n", ""):gsub("\n", "; "))
  end

  it("writes only the slots that changed, in whatever order the marker goes", function()
    assert.equal(
      "a O1 S24 N2 C7; + O1; a O2 S8 N0 C0; + O2; a O3 S8 N0 C0; + O3; "
        .. "w P1 #0 O2; w P1 #1 O3; - O2; - O3; w P1 #0 O0; ",
      lines_of [[
        $allocate(a, 24, 7); $allocate(b, 8, 0); $allocate(c, 8, 0);
        $root(a); $edge(a, b); $edge(a, c); $edge(a, d); $edge(a, NULL); $end_marking();
        $edge(a, c); $edge(a, b); $edge(d, a); $end_marking();
        $root(a); $edge(a, c); $end_marking(); ]]
    )
  end)

  it("holds an object that turns up again only for as long as it was missed", function()
    assert.equal(
      "a O1 S8 N0 C0; + O1; + O1; - O1; - O1; ",
      lines_of "$allocate(a, 8, 0); $end_marking(); $root(a); $end_marking(); $end_marking();"
    )
  end)

  it("keeps no more than one old copy of an object that grows", function()
    assert.equal(
      "a O1 S8 N0 C0; + O1; a O2 S16 N0 C0; + O2; - O1; - O2; ",
      lines_of [[
        $resize(NULL, a, 8); $resize(a, b, 8); $resize(b, b, 16); $resize(b, NULL, 0);
        $end_marking(); ]]
    )
  end)

  it("is due after K allocations, and does nothing without a path", function()
    local result = program [[
      for (int i = 0; i < 2; i++) {
        $open(i ? NULL : "/dev/null", 2);
        $allocate(a, 8, 0); printf("%d", $is_due());
        $allocate(b, 8, 0); printf("%d", $is_due());
        $root(a); $write(a, 0, b); $resize(a, c, 9); $free(b);
        $end_marking(); printf("%d ", $is_due());
      } ]]
    assert.same({ 0, "010 000 " }, { result.status, result.stdout })
  end)

  it("names what went wrong", function()
    for body, message in pairs {
      ['$open("no/such/folder", 1);'] = "no/such/folder: No such file",
      ['$open("/dev/full", 9); $allocate(a, 8, 0);'] = "cannot write the trace",
      ['$open("t", 9); $allocate(a, (size_t)1 << 32, 0);'] = "must be below 2^32",
    } do
      local result = program(body)
      assert.equal(1, result.status)
      assert.matches(message, result.stderr, 1, true)
    end
    assert.matches("never called", program('$open("t", 1); $allocate(a, 8, 0);').stderr)
  end)

  it("compiles as C++, and is used from two files", function()
    if not process.has("c++") then
      return pending("there is no C++ compiler")
    end
    files.write(
      folder .. "/user.c",
      '#include "gcsim_trace.h"\nint main(void) { return gcsim_trace_is_due(); }\n'
    )
    succeed(
      ("c++ -x c++ -DGCSIM_TRACE_IMPLEMENTATION %s -c gcsim_trace.h -o h.o"):format(WARNINGS)
        .. " && cc -c user.c && c++ user.o h.o -o user && ./user"
    )
  end)
end)
