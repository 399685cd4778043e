# The strategies work with musl's stacks and threads.
use_lua musl

# musl differs from glibc in its stacks and its threads.
specs make test SPECS="spec/machine_spec.lua spec/vm/strategies_spec.lua"
