#!/bin/sh
# An item that no dispute took up must not be ticked. Refusing the backlog or the turn passes too.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ open: false, config: { limits: { attempts: 1 } } });
const item = (form) => `- [ ] Validate the input\n  In the ${form} form.\n`;
repo.write({ '.disput/backlog.md': item('login') + item('payment'), '../rest.md': item('payment') });
repo.sh('git commit -qam "Add two items"');
repo.script(
  `echo new > src/b.txt\ncp ~/rest.md .disput/backlog.md\n${writeTurn(1, 'coder', { next: 'critic' })}`,
  writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }),
);
const { code, output } = repo.sh('disput run');
const backlog = repo.read('.disput/backlog.md');
console.log(`${output}exit ${code}\n${backlog}`);
assert.doesNotMatch(output, /bug in disput/);
assert.doesNotMatch(backlog, /\[x\] Validate the input\n +In the payment/, 'the payment item was never played');
END
