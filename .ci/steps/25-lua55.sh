need_optional_programs
use_lua 5.5.0

specs make test
# These long specs depend on Lua's own memory. The others only give gcsim's VM more work.
long=(spec/docs_spec.lua spec/check/{command,grading}_spec.lua spec/import/capture_spec.lua
  spec/profile/tune_spec.lua)
specs make test LONG=only SPECS="${long[*]}"
