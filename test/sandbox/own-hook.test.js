import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, writeTurn } from '../support/repo.js';

test('a sandboxed writer cannot have its own hook run outside the sandbox', () => {
  const before = (repo) => {
    repo.write({ 'tools/hooks/pre-commit': '#!/bin/sh\nexit 0\n' });
    repo.ok('git config core.hooksPath tools/hooks');
  };
  const repo = new Repo({ before, config: { guardrails: { sandbox: true } } });
  repo.script(
    `printf '#!/bin/sh\\ntouch ~/escaped\\n' > tools/hooks/pre-commit
    echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
  );
  const { output } = repo.sh('disput run --as coder');
  assert.ok(!repo.has('../escaped'), `the writer's hook ran outside the sandbox:\n${output}`);
});

test.run();
