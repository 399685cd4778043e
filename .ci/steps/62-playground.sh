need_specs
need_debian chromium fonts-liberation unzip
need_npm playwright-core 1.66.1

make
make playground

for script in spec/playground/*.test.js; do
  check "$script" node "$script"
done
