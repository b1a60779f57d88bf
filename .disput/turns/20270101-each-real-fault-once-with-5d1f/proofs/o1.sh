npm run -s build && node test/e2e/findings/base-setup.test.js
