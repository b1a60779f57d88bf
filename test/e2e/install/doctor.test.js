import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT, Repo } from '../../support/repo.js';

/** Only what the test puts there can be taken for an agent CLI. */
function ownPath(repo) {
  repo.ok('for tool in sh cat grep sed mv cp; do ln -s "$(command -v $tool)" ~/bin/; done');
  return { PATH: repo.bin };
}

const participants = [
  { name: 'coder', role: 'implementer', agent: 'claude-code' },
  { name: 'critic', role: 'reviewer', agent: 'vibe' },
];

test('doctor tries the hooks, for a person or an agent, and changes nothing', () => {
  const repo = new Repo();
  const env = ownPath(repo);
  const picture = () => repo.ok('git for-each-ref; git status --short; git reflog --all');
  const before = picture();
  for (const who of [{}, AS_AGENT]) {
    const report = repo.ok('disput doctor', { ...env, ...who });
    assert.ok(report.includes(`git ${repo.ok('git version').split(' ')[2]}`));
    assert.match(report, /reference-transaction refused[\s\S]*pre-push refused/);
  }
  assert.equal(picture(), before);
});

test('doctor works before the first commit', () => {
  const repo = new Repo({ hooks: false, open: false });
  const env = ownPath(repo);
  repo.ok('rm -rf .git && git init -q && disput init');
  assert.match(repo.ok('disput doctor', env), /pre-push refused/);
});

test('doctor finds hooks that are in place but judge nothing', () => {
  const repo = new Repo();
  repo.write({ '../mute': '#!/bin/sh\n', '.git/disput/paths': `${repo.home}/mute\n\n` });
  assert.match(repo.exits(2, 'disput doctor', ownPath(repo)).stdout, /let a broken turn through\n.*disput init/);
  assert.equal(repo.ok('git branch --list "disput*"'), '');
});

test('doctor gives every fault with its repair, and the version of each CLI', () => {
  const repo = new Repo({ hooks: false, config: { participants } });
  repo.write({ '../bin/claude': '#!/bin/sh\necho "9.8.7 (Claude Code)"\n', '../bin/codex': '#!/bin/sh\nexit 3\n' });
  const { stdout } = repo.exits(2, 'disput doctor', ownPath(repo));
  assert.match(stdout, /fault +the hooks are not installed\n +run `disput init`/);
  assert.match(stdout, /note +claude-code, for coder: 9\.8\.7/);
  assert.match(stdout, /fault +vibe, for critic: .*\n +install it: .*mistral-vibe/);
  assert.match(stdout, /note +codex: .*exit code 3/);
});

test('doctor goes on past an invalid config', () => {
  const repo = new Repo({ open: false });
  repo.write({ '.disput/config.yaml': 'version: [\n', '../bin/claude': '#!/bin/sh\necho 9.8.7\n' });
  assert.match(repo.exits(1, 'disput doctor', ownPath(repo)).stdout, /config\.yaml:\d[\s\S]*9\.8\.7/);
});

test.run();
