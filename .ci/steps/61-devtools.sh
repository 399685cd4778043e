need_specs
need_npm heap-snapshot-toolkit 1.1.3

check "DevTools reads a saved heap" make devtools-test
