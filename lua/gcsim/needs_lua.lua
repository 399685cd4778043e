--- Stops an older Lua with a plain message. Each entry point requires this first, and itself uses
--- no syntax of Lua 5.4, or that Lua would stop at a syntax error before it got here.
if _VERSION ~= "Lua 5.4" and _VERSION ~= "Lua 5.5" then
  error("gcsim needs Lua 5.4 (5.4.2 or later) or 5.5, but this is " .. _VERSION, 0)
end
