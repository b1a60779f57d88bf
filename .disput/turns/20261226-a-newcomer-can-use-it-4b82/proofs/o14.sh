#!/bin/sh
# An approved dispute must tick the item that it took up. Refusing the backlog before any turn passes too.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ open: false });
const item = (box, name) => `- [${box}] Update the dependencies\n  - [${box}] ${name}\n`;
repo.write({ '.disput/backlog.md': `# Backlog\n\n${item('x', 'eslint')}${item(' ', 'yaml')}` });
repo.sh('git commit -qam "Add the item again"');
repo.script(
  `echo new > src/b.txt\nsed -i 's/\\[ \\] yaml/[x] yaml/' .disput/backlog.md\n${writeTurn(1, 'coder', { next: 'critic' })}`,
  writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
);
const { code, output } = repo.sh('disput run');
const backlog = repo.read('.disput/backlog.md');
console.log(`${output}exit ${code}\n${backlog}`);
assert.doesNotMatch(output, /bug in disput/);
if (code === 0 || repo.has('../prompt.0001')) {
  assert.equal(code, 0);
  assert.doesNotMatch(backlog, /\[ \] Update the dependencies/, 'the approved item is still unticked');
}
END
