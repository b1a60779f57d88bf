import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'uvu';
import { GIT, Repo } from '../../support/repo.js';

/** An editor's PATH: git and a few tools, without node or disput. */
function editorEnv(repo) {
  repo.ok('mkdir ~/editor && for tool in sh cat grep sed mv cp; do ln -s "$(command -v $tool)" ~/editor/; done');
  fs.symlinkSync(GIT, repo.path('../editor/git'));
  return { PATH: repo.path('../editor') };
}

const loseNode = (repo) => repo.ok('sed -i.bak "1s|.*|/gone/node|" .git/disput/paths');
const firstTurn = (repo) => repo.stage(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });

function assertStuck(repo, env) {
  const head = repo.head();
  for (const command of [firstTurn(repo), `${firstTurn(repo)} --no-verify`, 'git reset -q --soft HEAD~']) {
    assert.match(repo.sh(command, env).stderr, /the guard cannot run.*\n.*disput init.*disput uninstall/);
    assert.equal(repo.head(), head);
  }
}

test('a turn is judged without node or disput on PATH, whatever NODE_OPTIONS says', () => {
  const repo = new Repo();
  const env = { ...editorEnv(repo), NODE_OPTIONS: '--require /gone/preload.js' };
  repo.refused('turn-file', 'git commit -q --allow-empty -m "No turn"', env);
  repo.ok(firstTurn(repo), env);
});

test('when the recorded Node is gone, the one on PATH does', () => {
  const repo = new Repo();
  loseNode(repo);
  repo.ok(firstTurn(repo));
});

test('without any Node an open dispute does not move, until init repairs it', () => {
  const repo = new Repo();
  const env = editorEnv(repo);
  loseNode(repo);
  assertStuck(repo, env);
  repo.ok('disput init');
  repo.ok(firstTurn(repo), env);
});

for (const [damage, command] of Object.entries({ deleted: 'rm', empty: ': >', 'cut short': 'echo "{" >' })) {
  test(`with the guard's copy ${damage}, an open dispute does not move, until init repairs it`, () => {
    const repo = new Repo();
    repo.ok(`${command} .git/disput/guard.cjs`);
    assertStuck(repo);
    assert.equal(repo.status().hooks, false);
    repo.ok('disput init');
    repo.ok(firstTurn(repo));
  });
}

test('without its compiled copy, or with one cut short, the guard judges all the same', () => {
  for (const damage of ['rm', 'echo cut >']) {
    const repo = new Repo();
    repo.ok(`${damage} .git/disput/guard.v8`);
    repo.refused('turn-file', 'git commit -q --allow-empty --no-verify -m "No turn"');
    repo.ok(firstTurn(repo));
  }
});

test('init compiles the guard again only when the compiled copy is damaged', () => {
  const repo = new Repo();
  const sum = () => repo.ok('cksum .git/disput/guard.v8');
  const sound = sum();
  repo.ok('disput init');
  assert.equal(sum(), sound);
  repo.ok('dd if=/dev/zero of=.git/disput/guard.v8 bs=1024 seek=1 count=64 conv=notrunc');
  const damaged = sum();
  repo.ok('disput init');
  assert.notEqual(sum(), damaged);
  repo.ok(firstTurn(repo));
});

test("any command compiles the guard again when the hooks' Node is gone, or was upgraded", () => {
  const repo = new Repo();
  const paths = repo.read('.git/disput/paths');
  for (const part of [process.execPath, `\n${process.version}`]) {
    repo.write({ '.git/disput/paths': paths.replace(part, `${part}0`) });
    repo.ok('rm .git/disput/guard.v8 && disput status && test -s .git/disput/guard.v8');
    assert.equal(repo.read('.git/disput/paths'), paths);
  }
});

test('init brings back anything deleted under .git/disput', () => {
  const repo = new Repo();
  for (const name of ['', 'hooks', 'hooks/reference-transaction', 'config', 'launch.cjs']) {
    repo.ok(`rm -r .git/disput/${name}`);
    assert.equal(repo.status().hooks, false, name);
    repo.ok('disput init');
    repo.refused('turn-file', 'git commit -q --allow-empty --no-verify -m "No turn"');
  }
  assert.equal(repo.ok('git config --get-all include.path').match(/disput\/config/g).length, 1);
});

test.run();
