# DevTools finds the same labels, sizes, edges and retained sizes in a saved heap.
need_specs
need_npm heap-snapshot-toolkit 1.1.3

check "DevTools reads a saved heap" make devtools-test
