-- Random programs, which must compute under the profiler what they do alone. A collection is forced
-- after nearly every block, so the profiler meets each instruction, register and coroutine.
local support = require "spec.profile.support"

local PRELUDE = [[
local digest, Box = 0, {}
local function box(n) return setmetatable({ n = n }, Box) end
local function value(v)
  if type(v) == "table" then return v.n or #v + (v[1] and value(v[1]) or 0) end
  return type(v) == "function" and value(v()) or type(v) == "string" and #v or v or 0
end
local function note(...)
  for _, v in ipairs { ... } do digest = (digest * 31 + value(v)) % 1000003 end
  return ...
end
local function deep(n, v) if n == 0 then return { v } end return (deep(n - 1, v)) end
function Box.__add(x, y) return box(value(x) + value(y)) end
function Box.__close(self) note({ self }) end
function Box.__call(self, ...) return { self, ... }, ... end
local a, b, c = 1, {}, "c"
]]

-- E stands for an expression, and S for a statement.
local LEAVES = { "a", "b", "c", "7", "{}", "('x'):rep(45)" }
local EXPRESSIONS = {
  "{ E, E }",
  "{ n = value(E), E }",
  "{ note(E, E) }",
  "(value(E) .. '-' .. value(E))",
  "(function() return E end)",
  "(value(E) % 2 == 0 and E or E)",
  "(box(3) + E)",
  "(box(4)(E, E))",
  "deep(60, E)",
  "(select(2, E, E))",
  "(select(2, pcall(error, { E })))",
  "coroutine.wrap(function(...) S coroutine.yield({ ... }) end)(E)",
  "load('return { ... }')(E)",
}
local STATEMENTS = {
  "note(E, E);",
  "a = value(E);",
  "do local x, y = E, E; S note(x, y) end",
  "for i = 1, 2 do local x = E; S note(x, i) end",
  "for _, x in ipairs { E, E } do S note(x) end",
  "if value(E) % 2 == 0 then S else S end",
  "do local x <close> = box(value(E)); S end",
  "pcall(function() local x <close> = box(1); S error({}) end);",
  "do local co = coroutine.create(function() local x <close> = box(2); S coroutine.yield() end)"
    .. " coroutine.resume(co) coroutine.close(co) end",
  "setmetatable({}, { __gc = function() local _ = { {} } end });",
}

local function expand(text, depth)
  return (
    text:gsub("%f[%w][ES]%f[%W]", function(kind)
      local forms = kind == "E" and EXPRESSIONS or STATEMENTS
      if depth == 0 then
        return kind == "E" and LEAVES[math.random(#LEAVES)] or "note(a);"
      end
      return expand(forms[math.random(#forms)], depth - 1)
    end)
  )
end

describe("a random program computes the same #long", function()
  for seed, flags in ipairs { "--step 1", "--step 300 --sample 64", "--step 500 --snapshot s" } do
    it("with " .. flags, function()
      math.randomseed(seed)
      local source = PRELUDE .. expand(("S\n"):rep(60), 3) .. "io.stderr:write(digest)"
      local alone = support.run(source, "lua5.4 app.lua")
      local profile, profiled = support.profile(source, flags)
      assert.same({ 0, 0 }, { alone.status, profiled.status }, alone.stderr .. profiled.stderr)
      assert.equal(alone.stderr, profiled.stderr:match("^%d+"))
      assert.is_true(profile.collections > 50)
    end)
  end
end)
