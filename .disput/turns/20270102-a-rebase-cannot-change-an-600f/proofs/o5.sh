npm run --silent build || exit 2
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { APPROVES, cast, draft } from './test/e2e/panel/support.js';
import { Unguarded } from './test/e2e/lint/support.js';
// Eight paragraphs. The turn rewrites the last two, and main adds a header.
const paragraph = (i) => [1, 2, 3, 4].map((line) => `${i < 6 ? 'keep' : 'old'}(${i}, ${line});\n`).join('');
const text = [0, 1, 2, 3, 4, 5, 6, 7].map(paragraph).join('\n');
const repo = new Unguarded({ open: false, before: (r) => r.write({ 'src/app.js': text }) });
cast(repo, { coder: [`sed -i s/old/new/ src/app.js\n${draft()}`], critic: [APPROVES, APPROVES] });
repo.ok('disput init && git clean -qf && disput run Task && disput uninstall');
assert.deepEqual(repo.gate().problems, []);
const approved = repo.read('src/app.js');
repo.commitOn('main', { 'src/app.js': `// Licence\n\n${text}` });
repo.ok('git rebase -q main');
assert.equal(repo.read('src/app.js'), `// Licence\n\n${approved}`);
const { problems } = repo.gate();
const land = repo.sh('disput land');
console.log(land.code, land.output);
assert.deepEqual(problems.map((p) => p.message), []);
assert.equal(land.code, 0);
END
