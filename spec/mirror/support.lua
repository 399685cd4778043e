-- What the specs of collectors written in Lua share.
local core = require "gcsim.core"

local support = { names = { "cheney", "sliding", "lazy", "sticky", "counting" } }

function support.collector(name)
  return require("spec.mirror.collectors." .. name)
end

-- A VM of `words` words, and its `mem`. The collector is a name or a function.
function support.open(collector, words, options)
  local kept
  options = options or {}
  options.heap_size = 8 * words
  function options.collector(mem, size)
    kept = mem
    return (type(collector) == "string" and support.collector(collector) or collector)(mem, size)
  end
  return core.new(options), kept
end

-- A bump allocator in the file "mine.lua", to which `source` adds from line 2 on.
function support.bump_with(source)
  local first_line = "local mem, size = ... local gc, top = {}, 1 "
    .. "function gc.alloc(n) if top + n <= size + 1 then top = top + n return top - n end end\n"
  return assert(load(first_line .. (source or "") .. "\nreturn gc", "@mine.lua"))
end

-- The message of the error that `f(...)` raises, and its details.
function support.failure(f, ...)
  local ok, message = pcall(f, ...)
  assert(not ok, "no error was raised")
  return message, core.error_details(message) or {}
end

return support
