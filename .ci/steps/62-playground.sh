# The playground builds, works in Chromium, and gives the native counters and verdicts.
need_specs
need_debian chromium fonts-liberation unzip
need_npm playwright-core 1.66.1

make
make playground

for script in spec/playground/*.test.js; do
  check_in_background "$script" node "$script"
done
wait
