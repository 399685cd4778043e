need_specs
need_debian chromium fonts-liberation
need_npm playwright-core 1.66.1

for script in spec/browser/*.test.js; do
  check "$script" make browser-test PAGES="$(basename "$script" .test.js)"
done
