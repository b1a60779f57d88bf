npm run -s build && node test/e2e/findings/part-unread.test.js
