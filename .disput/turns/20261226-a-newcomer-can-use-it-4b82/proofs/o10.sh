#!/bin/sh
# An item that no participant saw must not be ticked. Playing both items passes, and so does refusing the backlog.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ open: false });
const item = (form) => `- [ ] Validate the input\n  In the ${form} form.\n`;
repo.write({ '.disput/backlog.md': `# Backlog\n\n${item('login')}${item('payment')}` });
repo.sh('git commit -qam "Add two items"');
repo.script(
  `echo new > src/b.txt\n${writeTurn(1, 'coder', { next: 'critic' })}`,
  writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
);
const { code, output } = repo.sh('disput run --all');
console.log(`${output}exit ${code}`);
assert.doesNotMatch(output, /bug in disput/);
for (const branch of repo.ok("git for-each-ref --format='%(refname)' refs/heads").split('\n')) {
  const ticked = /\[x\] Validate the input\n +In the payment/.test(repo.ok(`git show ${branch}:.disput/backlog.md`));
  const given = repo.sh(`git grep -q payment ${branch} -- .disput/turns`).code === 0;
  assert.ok(given || !ticked, `${branch} ticks the payment item, which no dispute took up`);
}
const seen = repo.sh('grep -q payment ~/prompt.0001').code === 0;
assert.ok(seen || code !== 0 || !/approved earlier/.test(output), 'an item that was never played is called approved');
END
