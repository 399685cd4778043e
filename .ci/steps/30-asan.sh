# The quick specs, and the long ones of the core and the readers, pass under AddressSanitizer and
# UndefinedBehaviorSanitizer.
need_specs

# The status is one that no spec expects of a child. The leak checker sometimes crashes on the
# thread-local variables of a loaded module, unless it is told not to track them.
export ASAN_OPTIONS=allocator_may_return_null=1:exitcode=99:intercept_tls_get_addr=0
export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
flags="-fsanitize=address,undefined -fno-sanitize-recover=all"
sanitized_specs asan libasan.so "$flags"
# The long specs elsewhere spend their time in Lua, where a sanitizer has nothing to find.
sanitized_specs asan libasan.so "$flags" LONG=only SPECS="spec/conformance spec/import spec/mirror spec/survival spec/vm"
