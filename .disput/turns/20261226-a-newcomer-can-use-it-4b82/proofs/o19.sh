#!/bin/sh
# A follow-up that a turn adds must not be ticked when the dispute's own item is ticked already.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ open: false, config: { limits: { attempts: 1 } } });
const item = (box, body) => `- [${box}] Validate the input\n  ${body}\n`;
repo.write({
  '.disput/backlog.md': item(' ', 'In the login form.'),
  '../edited.md': item('x', 'In the login form. Done in src/b.txt.') + item(' ', 'In the payment form.'),
});
repo.ok('git commit -qam "Add an item"');
repo.script(
  `echo new > src/b.txt\ncp ~/edited.md .disput/backlog.md\n${writeTurn(1, 'coder', { next: 'critic' })}`,
  writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
);
const { code, output } = repo.sh('disput run');
const backlog = repo.read('.disput/backlog.md');
console.log(`${output}exit ${code}\n${backlog}`);
assert.doesNotMatch(backlog, /\[x\] Validate the input\n +In the payment/, 'the payment item was never played');
END
