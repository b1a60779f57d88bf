#!/bin/sh
# A refusal that left nothing half-way must not tell the user to abort an unrelated merge.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';

const repo = new Repo();
repo.ok('git checkout -qb side main && echo side > src/a.txt && git commit -qam Side');
repo.ok('git checkout -q main && echo main > src/a.txt && git commit -qam Main');
repo.exits(1, 'git merge side');
repo.ok('echo resolved > src/a.txt && git add -A');
const { output } = repo.refused('rewrite', 'git branch -f work main');
const advice = /to recover, run:\n((?: {2}.*\n)+)/.exec(output)?.[1];
if (advice) repo.sh(advice);
assert.equal(repo.read('src/a.txt'), 'resolved\n', `the resolution was lost by: ${advice}`);
END
