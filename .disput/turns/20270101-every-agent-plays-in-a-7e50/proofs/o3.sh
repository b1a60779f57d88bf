npm run -s build >/dev/null && node test/e2e/runner/built-by-check.test.js
