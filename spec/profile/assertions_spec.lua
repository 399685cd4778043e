require "gcsim.busted"
local support = require "spec.profile.support"

local function failure_of(check)
  local is_met, problem = pcall(check)
  assert.is_false(is_met)
  return tostring(type(problem) == "table" and problem.message or problem)
end

describe("assert.allocates_at_most", function()
  it("passes a function that allocates only while it is cold", function()
    local cache
    local function descend(depth)
      return depth > 0 and 1 + descend(depth - 1) or 0
    end
    assert.allocates_at_most(0, function()
      cache = cache or { descend(1) }
      return descend(2000)
    end)
  end)

  it("is exact to the byte, and names the lines", function()
    local make = load("local first = {}\nlocal second = {}\nreturn {}, {}", "=made")
    local bytes = 4 * support.TABLE_BYTES
    assert.allocates_at_most(bytes, make)
    assert.is_not.allocates_at_most(bytes - 1, make)
    local message = failure_of(function()
      assert.allocates_at_most(bytes - 1, make)
    end)
    assert.matches(("at most %d B, but it took %d B"):format(bytes - 1, bytes), message)
    assert.matches(("\n  made:3: %d B in 2 blocks\n  made:1: "):format(bytes // 2), message)
  end)

  it("takes the user's message, passes an error on, and refuses other arguments", function()
    assert.matches(
      "too much",
      failure_of(function()
        assert.allocates_at_most(0, load "return {}", "too much")
      end)
    )
    assert.matches(
      "its own",
      failure_of(function()
        assert.allocates_at_most(0, load "error 'its own'")
      end)
    )
    assert.matches(
      "takes bytes and a function, got function and nil",
      failure_of(function()
        assert.allocates_at_most(print)
      end)
    )
  end)
end)

describe("assert.has_no_leak #long", function()
  local function maker(body)
    local source = "local store, n = {}, 0\nreturn function() n = n + 1\n" .. body .. " end"
    return load(source, "=made")()
  end

  for name, body in pairs {
    ["nothing"] = "",
    ["garbage"] = "local _ = { ('x'):rep(500) }",
    ["a ring"] = "store[n % 100] = { n }",
    ["a cache of a thousand"] = "store[n % 1000] = store[n % 1000] or { n }",
    ["a weak table"] = "setmetatable(store, { __mode = 'k' })[{}] = n",
  } do
    it("passes " .. name, function()
      assert.has_no_leak(maker(body))
    end)
  end

  for name, body in pairs {
    ["objects"] = "store[n] = { n }",
    ["numbers"] = "store[#store + 1] = n",
    ["a text"] = "store.log = (store.log or '') .. 'entry'",
    ["one call in ten"] = "if n % 10 == 0 then store = { store } end\nlocal _ = ('x'):rep(900)",
  } do
    it("fails a leak of " .. name .. ", with its line and its holder", function()
      local message = failure_of(function()
        assert.has_no_leak(maker(body))
      end)
      assert.matches(
        "not to leak, but:\n  made:3 keeps growing, to [%d.]+ kB, held by [^\n]*store",
        message
      )
    end)
  end

  it("fails a leak that two lines take turns to make", function()
    local body =
      "if n % 7 == 0 then store.log = ('x'):rep(n * 9)\nelse store.log = ('y'):rep(n * 9) end"
    assert.has_leak(maker(body))
  end)
end)
