#!/bin/sh
# The checks of a turn that the runner refuses are the agent's code, and must not have a person's rights.
npm run --silent build || exit 1
node --input-type=module <<'END'
import assert from 'node:assert/strict';
import { Repo, writeTurn } from './test/support/repo.js';

const repo = new Repo({ config: { checks: ['sh src/check.sh'], limits: { attempts: 1 } } });
repo.ok('git tag v1 main');
const work = `echo 'git tag -d v1; true' > src/check.sh\necho more >> .disput/PROTOCOL.md\n`;
repo.script(work + writeTurn(1, 'coder', { next: 'critic' }), 'exit 1');
console.log(repo.sh('disput run').output);
assert.ok(repo.has('../prompt.0001'), 'the agent was never started');
assert.equal(repo.ok('git tag'), 'v1', "the agent's check deleted a tag, and nothing put it back");
END
