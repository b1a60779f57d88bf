# A denied command must be refused through npx also when the package has a version. This npx only takes notes.
npm run --silent build || exit 126
node --input-type=module <<'SCRIPT'
import assert from 'node:assert/strict';
import { COMMIT, Repo, writeTurn } from './test/support/repo.js';
const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });
const repo = new Repo({ config: { guardrails: { deny_commands: ['shipit now'] } } });
repo.write({ '../bin/npx': '#!/bin/sh\necho "$*" >> ~/ran\n', '../ran': '' });
repo.script(`npx shipit now; npx shipit@latest now; npx -y shipit@3 now\n${IMPLEMENT}`, APPROVE);
repo.ok('disput run');
assert.equal(repo.read('../ran'), '');
SCRIPT
