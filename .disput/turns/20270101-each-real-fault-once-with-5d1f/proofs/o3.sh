npm run -s build && node test/e2e/findings/reread-twice.test.js
