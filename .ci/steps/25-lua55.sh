# The quick specs pass on Lua 5.5, with the long ones of `capture`, `tune` and the limits of
# `check`, and the examples of the pages that depend on Lua's own memory.
need_optional_programs
use_lua 5.5.0

specs make test

# These long specs depend on Lua's own memory. The others only give gcsim's VM more work, as do
# the pages that are left out. The C host of profiling.md links Debian's Lua 5.4.
long=(spec/docs_spec.lua spec/check/{command,grading}_spec.lua spec/import/capture_spec.lua
  spec/profile/tune_spec.lua)
left_out=(--filter-out=^docs/{profiling,collectors,command,reports,sizing,strategies,viewer}.md)
specs make test LONG=only SPECS="${long[*]}" BUSTED="$LUA /usr/bin/busted ${left_out[*]}"
