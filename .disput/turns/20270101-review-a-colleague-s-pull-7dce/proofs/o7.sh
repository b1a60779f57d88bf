npm run -s build && node test/sandbox/nested-config.test.js
