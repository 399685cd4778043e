--- Programs that tell one kind of collector from the others. Each ends with a claim: Lua that is
--- true for a collector of that kind.
local COLLECT, MINOR, POP = { "collect" }, { "collect", "minor" }, { "pop" }
local INT, AGE = { "push_int", 1 }, { "grow_old", 16 }
local PAIR, LOOP = { "push_pair", false, 1, name = "a" }, { "set", { "a" }, 1, { "a" } }
local OLD = { "list", 500, "right" }

---@param message string What is wrong if the claim is false.
---@param claim string
---@param operations gcsim.Operation[]
---@return gcsim.Program
local function test(message, claim, operations)
  return {
    title = "a test of the kind of collector",
    options = { heap_size = 1 << 17, policy = "manual" },
    operations = operations,
    demand = { kind = "kind", message = message, claim = claim },
  }
end

-- stylua: ignore
---@type table<string, gcsim.Program[]>
return {
  ["non-moving"] = {
    test("a non-moving collector leaves each object where it is, but this one moved some",
      "vm:stats().moved == 0",
      { { "mixed_sizes", 3000 }, MINOR, COLLECT, { "litter", 20000, 2 }, INT, COLLECT }),
  },
  copying = {
    test("a copying collector moves every survivor in each collection, but this one left some",
      "vm:collect().moved >= 500 and vm:collect().moved >= 500", { OLD }),
  },
  counting = {
    test("a counting collector frees garbage without a pause, but this one did not",
      "vm:count() == 1 and vm:stats().pauses == 0", { OLD, POP, INT }),
  },
  generational = {
    test("a minor collection must free the young garbage, but this one left some",
      "vm:count() == 501", { OLD, AGE, INT, PAIR, LOOP, POP, MINOR }),
    test("a minor collection must pass over the old objects, but this one read 500 words or more",
      'vm:collect("minor").reads < 500', { OLD, AGE, INT, POP, INT }),
  },
}
