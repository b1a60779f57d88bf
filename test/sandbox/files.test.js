import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { call, fenced, plainRepo } from '../support/fence.js';

/** Asserts which of the files the action works on. */
function assertOpen(repo, action, open, closed, options, env) {
  const attempts = [...open, ...closed].map((file) => `(${action} ${file}) && echo '${file}'`);
  const { stdout, failure } = fenced(repo, attempts.join('\n'), options, env);
  assert.deepEqual(failure ?? stdout, open);
}

test('writes go only to the work tree, a temporary folder and the paths that are allowed', () => {
  const repo = plainRepo({ name: `l'été "1"` });
  repo.ok('mkdir -p ~/elsewhere ~/real ~/.npm/_logs && ln -s real ~/cache && ln -s ~/elsewhere out');
  assertOpen(
    repo,
    'echo x >>',
    ['src/a.txt', 'new', '$TMPDIR/x', '~/cache/x', '~/.agent/x'],
    ['~/x', '~/.gitconfig', '~/elsewhere/x', 'out/x', '~/origin.git/x', '~/.npm/_logs/x'],
    { guardrails: { sandbox: { allow_write: ['~/cache', 'out'] } }, needs: { domains: [], writes: ['~/.agent'] } },
  );
  assert.equal(repo.read('new'), 'x\n');
});

test('hooks and git config stay read-only, even under an allowed path', () => {
  const repo = plainRepo();
  repo.write({ 'my-hooks/pre-commit': '', '.husky/pre-commit': '', 'team.config': '[a]\nb = c\n' });
  repo.ok('git config core.hooksPath my-hooks && git config include.path ../team.config');
  const git = ['hooks/pre-commit', 'config', 'disput/x', 'commondir'].map((name) => `.git/${name}`);
  const closed = [...git, 'my-hooks/pre-commit', '.husky/pre-commit', 'team.config', '~/.gitconfig'];
  const options = { guardrails: { sandbox: { allow_write: ['~'] } } };
  assertOpen(repo, 'echo x >>', ['~/x'], closed, options);
  assert.notEqual(fenced(repo, 'mv .git moved', options).code, 0);

  repo.ok('git worktree add -q ~/linked');
  const shared = ['config', 'disput/x', 'worktrees/linked/config.worktree'].map((name) => `~/project/.git/${name}`);
  assertOpen(repo.at('../linked'), 'echo x >>', ['src/a.txt'], ['.git', ...shared], options);
});

test('credentials and deny_read cannot be read', () => {
  const repo = plainRepo();
  const closed = [
    '~/.ssh/id',
    '~/.aws/credentials',
    '~/.config/gcloud/x',
    '~/.npmrc',
    '~/key.json',
    '~/diary/x',
    'src/a.pem',
  ];
  repo.write(Object.fromEntries([...closed, '~/notes'].map((file) => [file.replace('~', '..'), 'secret\n'])));
  const guardrails = { sandbox: { deny_read: ['~/diary', '**/*.pem', 'absent'] }, withhold_env: ['GOOGLE_*'] };
  const env = { GOOGLE_APPLICATION_CREDENTIALS: repo.path('../key.json') };
  assertOpen(repo, 'grep -q secret', ['~/notes'], closed, { guardrails }, env);
});

test("a participant's key cannot be read, even in the work tree or through a link", () => {
  const repo = plainRepo();
  const closed = ['~/keys/critic', '~/link', 'key', '~/.config/disput/keys/other'];
  repo.write({
    '../keys/critic': 'secret',
    '../keys/notes': 'secret',
    key: 'secret',
    '../.config/disput/keys/other': 'secret',
  });
  repo.ok('ln -s keys/critic ~/link');
  const env = { DISPUT_KEY_CRITIC: '~/link', DISPUT_KEY_CODER: 'key' };
  assertOpen(repo, 'grep -q secret', ['~/keys/notes'], closed, { guardrails: { sandbox: true } }, env);
});

test('an agent CLI can write its state, and not its settings', () => {
  const repo = plainRepo();
  repo.write({ '../.agent/settings.json': '{}', '../.agent/hooks/stop': '' });
  const options = { guardrails: { sandbox: true }, needs: { domains: [], writes: [repo.path('../.agent')] } };
  const caches = ['"$npm_config_cache"'];
  assertOpen(
    repo,
    'echo x >>',
    ['~/.agent/state', ...caches],
    ['~/.agent/settings.json', '~/.agent/hooks/stop'],
    options,
  );
});

test('a live input reaches the program as a pipe', () => {
  const shell = '[ -p /dev/stdin ] && echo pipe; while read -r word; do echo "got $word"; done';
  const options = { guardrails: { sandbox: true }, replies: { start: 'a\n', 'got a': 'b\n', 'got b': null } };
  assert.deepEqual(fenced(plainRepo(), shell, options).stdout, ['pipe', 'got a', 'got b']);
});

test('the work tree has no placeholder, during the run or after, and git can read', () => {
  const repo = plainRepo();
  const before = fs.readdirSync(repo.dir);
  const shell = 'git status --porcelain --ignored && git diff && git log -1 --format=%s';
  assert.equal(fenced(repo, shell, { guardrails: { sandbox: true } }).tail, 'Set up disput\n');
  assert.deepEqual(fs.readdirSync(repo.dir), before);
});

test('the rest of the fence holds inside, and nests', () => {
  const repo = plainRepo();
  repo.write({ '../bin/rocket': '#!/bin/sh\n' });
  const guardrails = { sandbox: true, deny_commands: ['rocket'], withhold_env: ['CLOUD_*'] };
  const inner = `${call('touch made ~/escaped; exit 5', { guardrails })} > inner`;
  const shell = `cat; echo "$0<$CLOUD_KEY>" >/dev/stdout; rocket; echo $?; git push origin work; ${inner}; exit 9`;
  const options = { guardrails, stdin: 'input\n', command: ['sh', '-c', shell, `'$x" !`] };
  const { code, stdout, pushes } = fenced(repo, '', options, { CLOUD_KEY: 'secret' });
  assert.deepEqual([code, stdout, pushes], [9, ['input', `'$x" !<>`, '126'], ['git push origin work']]);
  assert.deepEqual([JSON.parse(repo.read('inner')).code, repo.has('made'), repo.has('../escaped')], [5, true, false]);
});

test.run();
