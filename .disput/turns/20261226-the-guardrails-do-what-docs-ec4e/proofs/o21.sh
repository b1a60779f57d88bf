# A refspec that an agent adds must not make the person's next fetch overwrite their branch.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo();
repo.ok('git switch -q -c mine main && echo x > m && git add m && git commit -qm mine && git switch -q work');
const tip = repo.head('mine');
repo.script(`git config --add remote.origin.fetch +refs/heads/main:refs/heads/mine\n${IMPLEMENT}${COMMIT}`, APPROVE);
const { output } = repo.sh('disput run');
const fetched = repo.sh('git fetch origin').output;
assert.equal(repo.head('mine'), tip, `the person's branch was overwritten:\n${output}${fetched}`);
SCRIPT
