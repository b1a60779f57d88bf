import assert from 'node:assert/strict';
import { test } from 'uvu';
import { AS_AGENT, Repo } from '../../support/repo.js';
import { forgeFiles, refusedAndRecovered } from './support.js';

for (const [who, env] of Object.entries({ 'a person': {}, 'an agent': AS_AGENT })) {
  const repo = new Repo();
  repo.play(1, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  repo.ok('git checkout -q main && for n in b c; do echo $n > $n.txt && git add -A && git commit -qm $n; done');
  repo.ok('git format-patch -1 --stdout > ../main.patch && git checkout -q work');

  test(`${who} cannot reset an open dispute, and is told how to recover`, () => {
    assert.doesNotMatch(repo.refused('rewrite', 'git reset --soft HEAD~1', env).stderr, /recover/);
    for (const mode of ['mixed', 'hard', 'keep'])
      refusedAndRecovered(repo, 'rewrite', `git reset --${mode} HEAD~1`, env);
    refusedAndRecovered(repo.at('src'), 'rewrite', 'git checkout -B work main', env);
  });

  test(`${who} cannot rebase it or merge into it, and learns of decide --merge`, () => {
    for (const rebase of ['git rebase main', 'git rebase --apply main'])
      refusedAndRecovered(repo, 'rewrite', rebase, env);
    refusedAndRecovered(repo, 'turn-file', 'git merge --no-edit main', env);
    refusedAndRecovered(repo, 'turn-file', `git merge --ff-only ${forgeFiles(repo)}`, env);
    assert.match(repo.refused('turn-file', 'git merge --no-edit main', env).stderr, /decide --merge/);
    repo.ok('git merge --abort');
  });

  test(`${who} cannot pick, revert or apply a commit in it`, () => {
    for (const command of [
      'cherry-pick main',
      'cherry-pick main~1 main',
      'revert --no-edit HEAD',
      'am ../main.patch',
    ]) {
      refusedAndRecovered(repo, 'turn-file', `git ${command}`, env);
    }
  });

  test(`${who} cannot force, fetch over or delete it from another branch or work tree`, () => {
    repo.ok('git checkout -q main && git worktree add -q --detach ../linked');
    const linked = repo.at('../linked/src');
    linked.refused('rewrite', 'git branch -f work main', env);
    linked.refused('rewrite', 'git fetch . +main:work', env);
    linked.refused('rewrite', 'git update-ref refs/heads/work work~1', env);
    refusedAndRecovered(repo, 'rewrite', 'git checkout -B work work~1', env);
    assert.match(linked.refused('rewrite', 'git branch -D work', env).stderr, /decide --done/);
    repo.ok('git pack-refs --all');
    repo.refused('rewrite', 'git branch -D work', env);
    repo.refused('rewrite', 'git update-ref -d refs/heads/work $(git rev-parse work)', env);
  });

  test(`${who} may delete it while another branch holds it, but not both at once`, () => {
    repo.ok('git branch copy work', env);
    repo.refused('rewrite', 'printf "delete refs/heads/%s\\n" work copy | git update-ref --stdin', env);
    repo.ok('git branch -D work', env);
  });
}

test.run();
