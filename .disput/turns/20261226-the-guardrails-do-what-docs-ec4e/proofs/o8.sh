# A run must not lose a person's edit to an assume-unchanged file.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo({ before: (each) => each.write({ 'local.cfg': 'base\n' }) });
repo.ok('git update-index --assume-unchanged local.cfg && echo precious-edit > local.cfg');
repo.script(`${IMPLEMENT}${COMMIT}echo scratch > left.txt`, APPROVE);
const { output } = repo.sh('disput run');
const kept = repo.read('local.cfg') + repo.ok('git log --all -p -- local.cfg');
assert.match(kept, /precious-edit/, `the edit is in neither the file nor any ref:\n${output}`);
SCRIPT
