npm run -s build && node test/sandbox/submodule-lfs.test.js
