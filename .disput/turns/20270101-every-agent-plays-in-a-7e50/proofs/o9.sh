npm run -s build >/dev/null 2>&1
node scripts/test.js test/sandbox/hook-lookalike.test.js
