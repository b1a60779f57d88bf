npm run -s build >/dev/null 2>&1 || exit 126
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';
const repo = new Repo({ hooks: false, before: (r) => r.write({ 'src/auth.js': 'console.log("denied");\n' }) });
const files = { 'src/a.txt': 'two\n', 'src/auth.js': `console.log("CHANGED_CODE");\n/*${'\0'.repeat(10)}*/\n` };
for (let n = 0; n < 30; n++) files[`assets/icons/toolbar-button-icon-${n}.png`] = Buffer.alloc(40 + n, n % 8).fill(0, 0, 9);
repo.play(1, 'coder', { next: 'critic' }, files);
assert.equal(repo.ok('node src/auth.js'), 'CHANGED_CODE');
const brief = repo.ok('disput brief');
const command = /Read it with `(.*)`/.exec(brief)[1];
const diff = repo.ok(command);
console.log(command, '\nthe brief names src/auth.js outside the command:', brief.replace(command, '').includes('src/auth.js'));
assert.ok(diff.includes('CHANGED_CODE'), 'the diff for the approver lacks the changed code of src/auth.js, which runs');
END
