need_optional_programs
use_lua 5.5.0

specs make test
# The other long specs make larger heaps in gcsim's own VM, which is the same under any Lua.
specs make test LONG=only \
  SPECS="spec/docs_spec.lua spec/import/capture_spec.lua spec/profile/tune_spec.lua"
