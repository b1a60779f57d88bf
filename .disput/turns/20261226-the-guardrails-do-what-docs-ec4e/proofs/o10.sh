# An agent's edit to an ignored hook in the project's core.hooksPath, as husky lays it out, must be put back.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo({
  before(each) {
    each.write({ '.husky/_/.gitignore': '*\n', '.husky/_/post-checkout': '#!/bin/sh\n' });
    each.ok('git config core.hooksPath .husky/_');
  },
});
repo.script(`echo 'touch ~/ran' >> .husky/_/post-checkout\n${IMPLEMENT}${COMMIT}`, APPROVE);
const { output } = repo.sh('disput run');
repo.sh('rm -f ~/ran; git checkout -q main');
assert.ok(!repo.has('../ran'), `the agent's hook ran at the person's checkout:\n${output}`);
SCRIPT
