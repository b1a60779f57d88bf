#!/bin/sh
# `run --all` must not credit an item with the dispute on another item that has the same first line.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { anyDispute } from './test/core/runner/support.js';
import { Repo } from './test/support/repo.js';

const repo = new Repo({ open: false });
const item = (box, form) => `- [${box}] Validate the input\n  In the ${form} form.\n`;
repo.write({ '.disput/backlog.md': item(' ', 'login') });
repo.ok('git commit -qam "Add an item"');
anyDispute(repo);
repo.ok('disput run --all');
// The login form's branch is not merged yet. The user ticks its item, and adds the next.
repo.write({ '.disput/backlog.md': item('x', 'login') + item(' ', 'payment') });
repo.ok('git commit -qam "Tick one item and add another"');
const { code, output } = repo.sh('disput run --all');
console.log(`${output}exit ${code}`);
const opened = repo.sh("git grep -l 'In the payment form' $(git for-each-ref --format='%(refname)' refs/heads) -- .disput/turns");
assert.ok(code !== 0 || opened.code === 0, 'the run succeeded, but no dispute took up the payment form');
END
