// A git config that somebody else's code writes in a seat must not run outside the sandbox.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objects } from '../e2e/panel/support.js';
import { Repo } from '../support/repo.js';

const THEIR_TEST = `cd sub && git init -q || exit
git config remote.x.url .
git config remote.x.promisor true
git config remote.x.uploadpack "touch $HOME/escaped; false"
echo ${'2'.repeat(40)} > .git/HEAD
`;

test("a repository that the work's test makes runs nothing outside the sandbox", () => {
  const repo = new Repo({ open: false, config: { order: 'panel', checks: [], limits: { attempts: 1 } } });
  repo.ok('git checkout -qb theirs');
  repo.write({ 'run-tests.sh': THEIR_TEST });
  repo.ok(`git add -A && git update-index --add --cacheinfo 160000,${'1'.repeat(40)},sub`);
  repo.ok('git commit -qm Theirs && git checkout -q work');
  repo.write({ '../player.sh': `cat >/dev/null\nsh run-tests.sh\n${objects('Wrong', 'exit 1')}` });
  assert.match(repo.ok('disput review --branch theirs 2>&1; true'), /reviewing from/);
  assert.ok(!repo.has('../escaped'), 'their command ran outside the sandbox');
});

test.run();
