import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo } from '../support/repo.js';

const uploaded = (repo) => repo.sh('find ~/origin.git/lfs/objects -type f -exec cat {} +').stdout;

/** git-lfs uploads only what its pre-push hook reads on stdin. */
function assertUploads(repo) {
  repo.ok('git lfs track "*.bin" && echo large > a.bin && git add -A && git commit -qm "Add a large file"');
  repo.open();
  repo.refused('push', 'git push origin work');
  assert.equal(uploaded(repo), '');
  repo.approve();
  repo.ok('git push -q origin work');
  assert.equal(uploaded(repo), 'large\n');
  assert.equal(repo.status().hooks, true);
}

test('git-lfs, installed before disput, uploads', () => {
  assertUploads(new Repo({ open: false, before: (repo) => repo.ok('git lfs install') }));
});

test('git-lfs, installed after disput, uploads although it found a pre-push hook in its way', () => {
  const repo = new Repo({ open: false });
  assert.match(repo.exits(2, 'git lfs install').output, /git-lfs needs no step by hand/);
  assertUploads(repo);
});

test('git-lfs, forced over the guard, shows in the status, and init keeps both', () => {
  const repo = new Repo({ open: false });
  repo.ok('git lfs install --force');
  assert.equal(repo.status().hooks, false);
  repo.ok('disput init');
  assertUploads(repo);
});

test.run();
