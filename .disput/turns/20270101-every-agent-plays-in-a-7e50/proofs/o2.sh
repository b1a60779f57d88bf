npm run -s build >/dev/null && node test/e2e/runner/unfit-partial-work.test.js
