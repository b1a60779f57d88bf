import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { COMMIT, Place } from '../../support/repo.js';
import { APPROVES, cast, draft, starts, writes } from '../panel/support.js';
import { keyedRepo, signer } from './sealing.js';
import { APPROVE, diesAt, IMPLEMENT } from './support.js';

const signers = (repo) => ['HEAD~', 'HEAD'].map((revision) => signer(repo, revision, repo.keys));

test('keygen makes a private key outside the repository, prints its line, and never overwrites it', () => {
  const place = new Place();
  place.ok('git init -q');
  const { stdout, stderr } = place.exits(0, 'disput keygen sec-2');
  const file = place.path('../.config/disput/keys/sec-2');
  assert.equal(stdout, `key: "${place.ok(`ssh-keygen -y -f ${file} | cut -d ' ' -f 1,2`)}"\n`);
  assert.ok(stderr.includes(`DISPUT_KEY_SEC_2=${file}`));
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  const key = place.read(file);
  assert.match(place.exits(2, 'disput keygen sec-2').stderr, /never overwritten/);
  assert.equal(place.read(file), key);
  assert.match(place.ok('disput keygen user'), /^user_keys: \["ssh-ed25519 \S+"\]$/);

  place.ok('ln -s project ~/link');
  assert.match(place.exits(2, 'disput keygen vibe --file ~/link/keys/vibe').stderr, /in the repository/);
  assert.match(place.exits(2, 'disput keygen ../vibe').stderr, /not a participant's name/);
  assert.equal(place.ok('ls -A'), '.git');
});

test('each turn is signed with the key of who played it, and no child is told of a key', () => {
  const repo = keyedRepo({
    checks: ['env >> ~/seen.check'],
    on_stop: 'env >> ~/seen.stop',
    setup: ['env >> ~/seen.setup'],
  });
  repo.write({ '.git/hooks/pre-commit': '#!/bin/sh\nenv >> ~/seen.hook\n' });
  repo.ok('disput init && git config core.fsmonitor "env >> ~/seen.git; false"');
  repo.script(`env >> ~/seen.agent\n${IMPLEMENT}${COMMIT}`, APPROVE);
  repo.ok('rm -f ~/seen.* && disput run --worktree "Fix rounding"', repo.keyEnv);
  for (const child of ['agent', 'check', 'stop', 'setup', 'hook', 'git']) {
    assert.doesNotMatch(repo.read(`../seen.${child}`), /DISPUT_KEY_|keys\/c/, child);
  }
  const { branch } = repo.status().runner;
  assert.deepEqual(
    [`${branch}~`, branch].map((revision) => signer(repo, revision, repo.keys)),
    ['coder', 'critic'],
  );
});

test('a missing, locked, open or wrong key stops the run before anything is played or committed', () => {
  const repo = keyedRepo();
  const { DISPUT_KEY_CODER, DISPUT_KEY_CRITIC } = repo.keyEnv;
  repo.script(IMPLEMENT, APPROVE);
  repo.ok(`cp ${DISPUT_KEY_CRITIC} ~/locked && ssh-keygen -qp -P '' -N 'a passphrase' -f ~/locked`);
  repo.ok(`cp ${DISPUT_KEY_CRITIC} ~/open && chmod 644 ~/open`);
  const head = repo.head();
  for (const [value, said] of [
    [undefined, /DISPUT_KEY_CRITIC is not set/],
    [repo.read(DISPUT_KEY_CRITIC), /DISPUT_KEY_CRITIC does not name a file/],
    ['~/locked', /is locked/],
    ['~/open', /chmod 600/],
    [DISPUT_KEY_CODER, /not the one that the config gives critic/],
  ]) {
    const { output } = repo.exits(2, 'disput run "Fix rounding"', { DISPUT_KEY_CODER, DISPUT_KEY_CRITIC: value });
    assert.match(output, said);
    assert.doesNotMatch(output, /PRIVATE KEY/);
  }
  assert.deepEqual([repo.head(), repo.has('../prompt.0001')], [head, false]);
});

test('a signed draft that a file kept off the branch is not played again, and one that was edited since is', () => {
  const repo = keyedRepo({ order: 'panel' });
  cast(repo, { coder: [writes('two'), draft()], critic: [`echo '- [ ] Later' >> .disput/backlog.md\n${APPROVES}`] });
  repo.exits(3, 'echo mine > src/a.txt && disput run "Fix rounding"', repo.keyEnv);
  repo.ok(`sed -i.bak 's/"merging":/"message":"Forged",&/' .git/disput/state/*.json`);
  repo.exits(3, 'git checkout -q src && echo mine >> .disput/backlog.md && disput run', repo.keyEnv);
  repo.ok('git checkout -q .disput && disput run && disput lint', repo.keyEnv);
  assert.deepEqual([starts(repo), signers(repo), repo.read('src/a.txt')], [[2, 1, 0], ['coder', 'critic'], 'two\n']);
});

test('nothing is signed for an agent whose end the runner did not live to see', () => {
  const repo = keyedRepo({ order: 'panel' });
  cast(repo, { coder: [writes('two'), draft()], critic: [APPROVES] });
  diesAt(repo, 'agent-ended', 'disput run "Fix rounding"', repo.keyEnv);
  diesAt(repo, 'draft-kept:2', 'disput run', repo.keyEnv);
  repo.ok('disput run && disput lint', repo.keyEnv);
  assert.deepEqual([starts(repo), signers(repo), repo.read('src/a.txt')], [[2, 1, 0], ['coder', 'critic'], 'two\n']);
});

test.run();
