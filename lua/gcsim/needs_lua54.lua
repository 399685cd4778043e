--- Stops any other Lua with a plain message. Each entry point requires this first, and itself uses
--- no syntax of Lua 5.4, or an older Lua would stop at a syntax error before it got here.
if _VERSION ~= "Lua 5.4" then
  error("gcsim needs Lua 5.4 (5.4.2 or later), but this is " .. _VERSION, 0)
end
