#!/bin/sh
# Two deletions by one git process must not remove the last branch on which a dispute is open.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { AS_AGENT, Repo } from './test/support/repo.js';

const repo = new Repo();
repo.object();
const tip = repo.head();
repo.ok('git branch copy && git checkout -q main');
repo.write({ '../updates': `start\ndelete refs/heads/copy ${tip}\ncommit\nstart\ndelete refs/heads/work\ncommit\n` });
const { output } = repo.sh('git update-ref --stdin < ../updates', AS_AGENT);
assert.notEqual(repo.ok(`git for-each-ref --contains ${tip} refs/heads`), '', `no branch holds the dispute:\n${output}`);
END
