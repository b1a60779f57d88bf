import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, writeTurn } from '../support/repo.js';

test('a sandboxed writer may write a source file that is only named after a hook manager', () => {
  const before = (repo) => {
    repo.write({ '.githooks/pre-commit': '#!/bin/sh\ntrue\n' });
    repo.ok('chmod +x .githooks/pre-commit && git config core.hooksPath .githooks');
  };
  const repo = new Repo({ before, config: { guardrails: { sandbox: true } } });
  repo.script(`echo two > src/lefthook-report.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`);
  const { output } = repo.sh('disput run --as coder');
  assert.doesNotMatch(output, /would run outside the sandbox/);
  assert.ok(repo.has('src/lefthook-report.txt'), output);
});

test.run();
