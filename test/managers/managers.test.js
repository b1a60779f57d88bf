import assert from 'node:assert/strict';
import { test } from 'uvu';
import { parse, stringify } from 'yaml';
import { COMMIT, Repo, writeTurn } from '../support/repo.js';
import { fingerprint, passInSeat } from '../support/seat-hooks.js';
import { addTools } from './tools.js';

/** Every manager runs this for pre-commit and commit-msg. It fails while ~/fail exists. */
const NOTE = '#!/bin/sh\necho "$@" >> "$HOME/log"\n! test -e "$HOME/fail"\n';
const local = (stage, more) => ({
  id: stage,
  name: stage,
  language: 'system',
  entry: `./note ${stage}`,
  stages: [stage],
  always_run: true,
  ...more,
});

const MANAGERS = {
  husky: {
    files: { '.husky/pre-commit': './note pre-commit\n', '.husky/commit-msg': './note commit-msg "$1"\n' },
    install: 'husky',
    skip: { HUSKY: '0' },
    add: (repo, line) => repo.write({ '.husky/prepare-commit-msg': `${line}\n` }),
  },
  lefthook: {
    files: {
      'lefthook.yml': stringify({
        'pre-commit': { commands: { note: { run: './note pre-commit' } } },
        'commit-msg': { commands: { note: { run: './note commit-msg {1}' } } },
      }),
    },
    install: 'lefthook install',
    displaces: true,
    skip: { LEFTHOOK: '0' },
    add: (repo, line) => repo.write({ 'lefthook.yml': `${repo.read('lefthook.yml')}${line}\n` }),
  },
  'simple-git-hooks': {
    files: { '.simple-git-hooks.json': '{"pre-commit": "./note pre-commit", "commit-msg": "./note commit-msg $1"}' },
    install: 'simple-git-hooks',
    skip: { SKIP_SIMPLE_GIT_HOOKS: '1' },
    add: (repo, line) => repo.write({ '.simple-git-hooks.json': `{${line}}` }),
  },
  'pre-commit': {
    files: {
      '.pre-commit-config.yaml': stringify({
        default_install_hook_types: ['pre-commit', 'commit-msg'],
        repos: [{ repo: 'local', hooks: [local('pre-commit', { pass_filenames: false }), local('commit-msg')] }],
      }),
    },
    install: 'GIT_CONFIG=/dev/null pre-commit install',
    skip: { SKIP: 'pre-commit,commit-msg,disput' },
    add: (repo, line) => repo.write({ '.pre-commit-config.yaml': stringify({ repos: parse(line) }) }),
  },
};

const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' });

const withFiles = (files, command) => (repo) => {
  addTools(repo);
  repo.write({ note: NOTE, ...files });
  if (command) repo.ok(command);
};

function assertBothRun(repo, skip, turn = 1) {
  assert.equal(repo.status().hooks, true);
  const commit = repo.stage(turn, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  assert.notEqual(repo.sh(`touch ~/fail && ${commit}`).code, 0);
  repo.ok(`rm ~/fail ~/log && ${commit}`);
  assert.equal(repo.read('../log'), 'pre-commit\ncommit-msg .git/COMMIT_EDITMSG\n');
  repo.refused('turn-file', 'git commit -q --allow-empty -m "No turn"', skip);
  repo.refused('push', 'git push origin work', skip);
  assert.equal(repo.status().hooks, true);
}

for (const [name, { files, install, displaces, skip, add }] of Object.entries(MANAGERS)) {
  test(`${name}, installed before disput, runs beside it and after its uninstall`, () => {
    const repo = new Repo({ before: withFiles(files, install) });
    assertBothRun(repo, skip);
    repo.ok('disput uninstall && rm ~/log && echo three > src/a.txt && git commit -qam More');
    assert.equal(repo.read('../log'), 'pre-commit\ncommit-msg .git/COMMIT_EDITMSG\n');
  });

  for (const [when, earlier] of Object.entries({ 'after disput': undefined, again: install })) {
    test(`${name}, installed ${when}, runs beside it`, () => {
      const repo = new Repo({ before: withFiles(files, earlier) });
      repo.ok(install);
      if (displaces) {
        assert.equal(repo.status().hooks, false);
        repo.refused('turn-file', 'git commit -q --allow-empty -m "No turn"', skip);
        // Where git has config hooks, a refused commit may end before any shim that would put the others back.
        repo.play(1, 'user', { next: 'coder' });
      }
      assertBothRun(repo, skip, displaces ? 2 : 1);
    });
  }

  test(`${name} runs in a seat, and writes nothing to the person's repository`, async () => {
    const repo = new Repo({ before: withFiles(files, install) });
    repo.ok('rm ~/log');
    const before = fingerprint(repo);
    const draft = 'echo two > src/a.txt; test ! -e lefthook.yml || echo "# changed" >> lefthook.yml';
    await passInSeat(repo, draft);
    assert.equal(repo.read('../log'), 'pre-commit\ncommit-msg .git/COMMIT_EDITMSG\n');
    await assert.rejects(passInSeat(repo, `${draft}; touch ~/fail`), { exitCode: 1 });
    assert.equal(fingerprint(repo), before);
  });

  test(`under the runner, the variable that skips ${name} does not`, () => {
    const repo = new Repo({ before: withFiles(files, install), config: { limits: { attempts: 1 } } });
    const variables = Object.entries(skip).map((pair) => pair.join('='));
    repo.script(`${IMPLEMENT}touch ~/fail; export ${variables.join(' ')}; ${COMMIT}`);
    const head = repo.head();
    repo.exits(4, 'disput run');
    assert.equal(repo.head(), head);
  });

  test(`the line that --share prints for ${name} brings the guard to a clone`, () => {
    const repo = new Repo({ before: withFiles(files), open: false });
    add(repo, repo.ok('disput init --share').match(/add this line.*\n(.*)/)[1]);
    repo.ok('git add -A && git commit -qm "Share the guard" && git clone -q . ~/clone');
    const clone = repo.at('../clone');
    clone.ok(`${install} && echo two > src/a.txt`);
    assert.match(clone.exits(1, 'git commit -qam More').output, /commit again/);
    clone.ok('git commit -qam More');
    assert.equal(clone.status().hooks, true);
  });
}

test('lefthook may install itself again during a turn', () => {
  const { files, install } = MANAGERS.lefthook;
  const config = { checks: ['true'], limits: { attempts: 1 } };
  const repo = new Repo({ before: withFiles(files, install), config });
  repo.script(
    `${install} -f\n${IMPLEMENT}echo '# changed' >> lefthook.yml\n${COMMIT}`,
    `${APPROVE}${COMMIT}${install}`,
  );
  repo.ok('disput run');
  assert.equal(repo.status().hooks, true);
});

test("a run's new worktree has the hooks of husky", () => {
  const { files, install } = MANAGERS.husky;
  const repo = new Repo({ before: withFiles(files, install), open: false });
  repo.script(IMPLEMENT, APPROVE);
  repo.ok('rm ~/log && disput run --worktree "Fix rounding"');
  assert.equal(repo.read('../log').match(/^pre-commit$/gm).length, 3);
});

test('init says how to install the pre-commit framework, which refuses its usual way', () => {
  const { files, install } = MANAGERS['pre-commit'];
  const repo = new Repo({ before: withFiles(files) });
  assert.match(repo.exits(1, 'pre-commit install').output, /core\.hooksPath/);
  assert.ok(repo.ok('disput init').includes(install));
});

test.run();
