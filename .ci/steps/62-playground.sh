need_specs
need_debian chromium fonts-liberation unzip
need_npm playwright-core 1.66.1

make
make playground

check "the playground works, and agrees with the native build" \
  node --test --test-reporter=spec --test-concurrency="$jobs" spec/playground/*.test.js
