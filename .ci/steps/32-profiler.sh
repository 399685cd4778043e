# The profiler asks Lua for the line from within the allocator. Lua's manual does not promise that
# this is safe, and its stacks move in another way from 5.4.5 on, so both kinds of release are tried.
need_specs
need_debian patchelf

# Lua itself is not instrumented. Filling freed memory makes its reads of that go wrong too.
export ASAN_OPTIONS=allocator_may_return_null=1:exitcode=99:intercept_tls_get_addr=0
ASAN_OPTIONS+=:max_free_fill_size=1000000
export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99

profiler_specs() {
  lua5.4 -v
  sanitized_specs asan libasan.so "-fsanitize=address,undefined -fno-sanitize-recover=all" \
    LONG=1 SPECS=spec/profile
}

profiler_specs

# The later Lua has a prefix of its own, and borrows the system's libraries.
later=$tools/lua-5.4.8
tools=$later need_conda lua 5.4.8
mkdir "$scratch/later"
patchelf --set-rpath "$later/conda/lib" --output "$scratch/later/lua5.4" "$later/conda/bin/lua"
LUA_PATH_5_4=$(lua5.4 -e 'print(package.path)') LUA_CPATH_5_4=$(lua5.4 -e 'print(package.cpath)') \
PATH=$scratch/later:$PATH profiler_specs
