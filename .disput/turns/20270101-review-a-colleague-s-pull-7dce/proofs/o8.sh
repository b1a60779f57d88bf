npm run -s build && node test/sandbox/kept-link.test.js
