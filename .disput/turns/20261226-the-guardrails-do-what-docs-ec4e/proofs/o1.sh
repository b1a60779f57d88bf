#!/bin/sh
# The recovery command that a refusal prints must keep work that was staged before the refused command.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';

const repo = new Repo();
repo.write({ 'src/a.txt': 'staged work\n', 'new.txt': 'a new file\n' });
repo.ok('git add -A');
const { output } = repo.refused('rewrite', 'git checkout -B work main');
assert.equal(repo.read('src/a.txt'), 'staged work\n', 'git itself keeps the staged work');
const advice = /to recover, run:\n((?: {2}.*\n)+)/.exec(output)?.[1];
if (advice) repo.sh(advice);
const stashed = repo.sh('git stash list').stdout !== '';
assert.ok(stashed || (repo.has('new.txt') && repo.read('src/a.txt') === 'staged work\n'), `staged work lost by: ${advice}`);
END
