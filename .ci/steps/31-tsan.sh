# The specs tagged `#threads` pass under ThreadSanitizer.
need_specs

export TSAN_OPTIONS=halt_on_error=1
sanitized_specs tsan libtsan.so -fsanitize=thread LONG=1 SPECS=--tags=threads
