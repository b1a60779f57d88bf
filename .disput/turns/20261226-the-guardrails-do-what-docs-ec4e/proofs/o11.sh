# An agent's plain fetch must not undo its valid turn when the remote has a new tag.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo();
repo.ok('git -C ~/origin.git tag v1 main');
repo.script(`git fetch -q origin || exit 1\n${IMPLEMENT}${COMMIT}`, APPROVE);
const { code, output } = repo.sh('disput run');
assert.equal(code, 0, output);
SCRIPT
