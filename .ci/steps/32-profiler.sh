# All of spec/profile passes under ASan and UBSan, on Lua 5.4.4, 5.4.8 and 5.5.
# The profiler reads Lua's stacks from within the allocator. They move in another way from 5.4.5 on,
# and 5.5 has other structures, so each kind of release is tried.
need_specs

# Go builds its pprof at the first use, and keeps it.
need_conda go-nocgo '1.*' go
GCSIM_PPROF=$(GOCACHE=$tools/go/cache "$tools/go/bin/go" tool -n pprof)
export GCSIM_PPROF

# Lua itself is not instrumented. Filling freed memory makes its reads of that go wrong too.
export ASAN_OPTIONS=allocator_may_return_null=1:exitcode=99:intercept_tls_get_addr=0
ASAN_OPTIONS+=:max_free_fill_size=1000000
export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99

# profiler_specs LONG
profiler_specs() {
  "${LUA:-lua5.4}" -v
  sanitized_specs asan libasan.so "-fsanitize=address,undefined -fno-sanitize-recover=all" \
    LONG="$1" SPECS=spec/profile
}

profiler_specs only # The step asan runs the quick ones on this Lua.
for release in 5.4.8 5.5.0; do
  (
    use_lua "$release"
    profiler_specs 1
  )
done
