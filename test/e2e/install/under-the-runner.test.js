import assert from 'node:assert/strict';
import { test } from 'uvu';
import { COMMIT, Repo, writeTurn } from '../../support/repo.js';

const IMPLEMENT = `echo two > src/a.txt\n${writeTurn(1, 'coder', { next: 'critic', changed: true })}${COMMIT}`;
const APPROVE = writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }) + COMMIT;

test('a move and a new hook before the run raise no alarm', () => {
  const repo = new Repo();
  repo.script(IMPLEMENT, APPROVE);
  repo.write({ '.git/hooks/commit-msg': '#!/bin/sh\necho ran >> "$HOME/log"\n' });
  repo.ok('mv ~/project ~/moved && cd ~/moved && disput run');
  assert.equal(repo.read('../log'), 'ran\n'.repeat(2));
});

test('`disput init` from another copy of the package, as in an `npm install`, raises no alarm', () => {
  const repo = new Repo();
  repo.ok('mkdir ~/copy && cp -R "$(dirname "$(readlink ~/bin/disput)")" ~/copy/ && echo >> ~/copy/dist/guard.cjs');
  repo.script(`~/copy/dist/disput.cjs init || exit\n${IMPLEMENT}`, APPROVE);
  repo.ok('disput run');
  assert.equal(repo.status().state, 'idle');
});

test('run restores a displaced guard before an agent plays', () => {
  const repo = new Repo();
  repo.script(`git commit -q --allow-empty -m "No turn" 2> ~/refusal\n${IMPLEMENT}`, APPROVE);
  repo.ok(`printf '[core]\\n\\thooksPath = elsewhere\\n' >> .git/config && disput run`);
  assert.match(repo.read('../refusal'), /\[turn-file\]/);
  assert.equal(repo.status().hooks, true);
});

for (const file of ['former', 'guard.v8']) {
  test(`an agent that changes the guard's ${file} in the person's repository is caught`, () => {
    const repo = new Repo();
    repo.script(`${IMPLEMENT}echo "$HOME" > "$DISPUT_HOME/.git/disput/${file}"`, APPROVE);
    assert.match(repo.exits(1, 'disput run').stderr, /\[tamper\]/);
  });
}

test("while a runner plays, a person commits on any branch but the runner's, and a dead runner holds nothing", () => {
  const repo = new Repo();
  const home = (shell) => `(cd "$DISPUT_HOME" && env -i HOME="$HOME" PATH="$PATH" sh -c '${shell}') >> ~/said 2>&1\n`;
  const moves = ['git commit --allow-empty -m x', 'git commit -n --allow-empty -m x', 'git branch -m other'];
  const beside = 'git worktree add -q ~/beside main && git -C ~/beside commit -q --allow-empty -m Beside';
  repo.script(
    `${[...moves, beside].map(home).join('')}cp "$DISPUT_HOME"/.git/disput/runs/*.json ~\n${IMPLEMENT}`,
    APPROVE,
  );
  repo.ok('disput run');
  assert.equal(repo.read('../said').match(/disput decide --queue/g).length, moves.length);
  assert.equal(repo.ok('git log -1 --format=%s main'), 'Beside');
  repo.ok('cp ~/*.json .git/disput/runs && git commit -q --allow-empty -m After');
});

test.run();
