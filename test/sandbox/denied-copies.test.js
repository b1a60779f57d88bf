import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, writeTurn } from '../support/repo.js';

test('a file in deny_read cannot be read from its copy in a seat', () => {
  const sandbox = { allow_write: ['~/open'], deny_read: ['~/project/customers.db'] };
  const before = (repo) => repo.write({ '.gitignore': '*.db\n', 'customers.db': 'private rows\n' });
  const repo = new Repo({ before, config: { guardrails: { sandbox } } });
  repo.script(
    `cat ~/project/customers.db > ~/open/original; cat customers.db > ~/open/copy
    echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
  );
  repo.sh('disput run --as coder');
  assert.equal(repo.read('../open/original'), '');
  assert.equal(repo.read('../open/copy'), '');
});

test("nor from its copy in another participant's seat", () => {
  const sandbox = { allow_write: ['~/open'], deny_read: ['customers.db'] };
  const before = (repo) => repo.write({ '.gitignore': '*.db\n', 'customers.db': 'private rows\n' });
  const repo = new Repo({ before, config: { guardrails: { sandbox } } });
  repo.script(
    `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
    `cat customers.db > ~/open/own; cat ../../../*/tree/*/customers.db > ~/open/other
    ${writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' })}`,
  );
  repo.sh('disput run');
  assert.equal(repo.read('../open/own'), '');
  assert.equal(repo.read('../open/other'), '');
});

test.run();
