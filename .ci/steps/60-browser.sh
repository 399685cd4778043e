# The HTML pages work in headless Chromium.
need_specs
need_debian chromium fonts-liberation
need_npm playwright-core 1.66.1

make
for script in spec/browser/*.test.js; do
  check_in_background "$script" make browser-test PAGES="$(basename "$script" .test.js)"
done
wait
