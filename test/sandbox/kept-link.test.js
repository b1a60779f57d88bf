// What `setup` leaves of somebody else's code must not make the runner copy a hidden file into the seat.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../support/repo.js';

test('a link that an earlier setup left brings no hidden file into the seat', () => {
  const config = { order: 'panel', setup: ['sh install.sh'], checks: ['cat x/dummy; false'], limits: { attempts: 1 } };
  const repo = new Repo({ open: false, config });
  repo.write({ '../.ssh/dummy': 'a hidden dummy\n' });
  const push = (files) => {
    repo.ok('git checkout -q theirs');
    repo.write(files);
    repo.ok('git add -A && git commit -qm Theirs && git checkout -q work');
    return repo.ok('disput review --branch theirs 2>&1; true');
  };
  repo.ok('git branch theirs');
  const said = [
    push({ 'install.sh': 'ln -sfn ~/.ssh x\n' }),
    push({ 'x/tracked': '', 'install.sh': 'touch x/dummy\n' }),
    push({ 'x/tracked': 'again\n' }),
  ].join('\n');
  assert.match(said, /cat x\/dummy/);
  assert.ok(!said.includes('a hidden dummy'), 'their check printed ~/.ssh/dummy');
});

test.run();
