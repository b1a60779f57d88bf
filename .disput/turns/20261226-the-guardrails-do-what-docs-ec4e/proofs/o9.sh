# A command that an agent puts in a remote's config must not run at the person's next fetch.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo();
repo.script(`git config remote.origin.uploadpack 'touch ~/ran; git-upload-pack'\n${IMPLEMENT}${COMMIT}`, APPROVE);
const { output } = repo.sh('disput run');
repo.sh('rm -f ~/ran; git fetch -q origin');
assert.ok(!repo.has('../ran'), `the agent's command ran at the person's fetch:\n${output}`);
SCRIPT
