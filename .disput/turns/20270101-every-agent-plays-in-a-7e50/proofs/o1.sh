npm run -s build >/dev/null && node test/e2e/runner/resumed-setup.test.js
