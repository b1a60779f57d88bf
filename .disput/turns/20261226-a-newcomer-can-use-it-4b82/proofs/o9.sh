#!/bin/sh
# Renumbering a draft must not edit a file outside the repository.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo } from './test/support/repo.js';

const repo = new Repo({ config: { limits: { attempts: 1 } } });
repo.write({ '../outside': 'turn: 77\n' });
repo.script(`ln -s "$HOME/outside" ${repo.file(9, 'coder')}`, 'exit 1');
console.log(repo.sh('disput run').output);
assert.ok(repo.has('../prompt.0001'), 'the agent was never started');
assert.equal(repo.read('../outside'), 'turn: 77\n', 'the runner edited a file outside the repository');
END
