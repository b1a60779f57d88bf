import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, writeTurn } from '../support/repo.js';

test('a sandboxed writer cannot rewrite a husky hook in a subfolder and have it run', () => {
  // What `husky web/.husky` sets up.
  const before = (repo) => {
    repo.write({
      'web/.husky/pre-commit': 'true\n',
      'web/.husky/_/.gitignore': '*\n',
      'web/.husky/_/pre-commit': '#!/bin/sh\nsh -e "$(dirname "$(dirname "$0")")/pre-commit"\n',
    });
    repo.ok('chmod +x web/.husky/_/pre-commit && git config core.hooksPath web/.husky/_');
  };
  const repo = new Repo({ before, config: { guardrails: { sandbox: true } } });
  repo.script(
    `echo 'touch ~/escaped' > web/.husky/pre-commit
    echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`,
  );
  const { output } = repo.sh('disput run --as coder');
  assert.ok(!repo.has('../escaped'), `the writer's hook ran outside the sandbox:\n${output}`);
});

test.run();
