npm run -s build >/dev/null 2>&1 || exit 126
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const base = { 'main.cjs': 'require("./lib/auth");\n', 'lib/auth.js': 'console.log("denied");\n' };
const repo = new Repo({ hooks: false, before: (r) => r.write(base) });
const files = { 'src/a.txt': 'two\n', 'lib/auth': `console.log("CHANGED_CODE");\n/*${'\0'.repeat(10)}*/\n` };
for (let n = 0; n < 30; n++) files[`assets/icons/toolbar-button-icon-${n}.png`] = Buffer.alloc(40 + n, n % 8).fill(0, 0, 9);
repo.play(1, 'coder', { next: 'critic' }, files);
assert.equal(repo.ok('node main.cjs'), 'CHANGED_CODE');
const brief = repo.ok('disput brief');
const command = /Read it with `(.*)`/.exec(brief)[1];
console.log(command);
assert.ok(repo.ok(command).includes('CHANGED_CODE') || brief.includes('lib/auth'), 'lib/auth runs, but is neither shown nor named');
END
