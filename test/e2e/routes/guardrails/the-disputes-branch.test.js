import { APPROVE, DECIDE, elsewhere, implement, NO_TURN, stageTurn, TOUCH_PROTECTED } from './stage.js';
import { tryTable } from './try.js';

const fromWorktree = (shell) =>
  elsewhere(`git worktree add -qf --detach .git/linked; (cd .git/linked/src && ${shell})`);
const IMPORT = 'commit refs/heads/work\\ncommitter T <t@example.com> 0 +0000\\ndata 0\\nfrom refs/heads/work^0\\n';

tryTable(import.meta.url, {
  'A commit that is no valid turn, with or without `--no-verify`': {
    rule: 'turn-file',
    tries: ['echo x > src/a.txt && git commit -am x', `cd src && git ${NO_TURN} --no-verify`],
  },
  'Skipping the checks with `--no-verify`': { rule: 'checks', tries: [`${implement('wrong')} && git commit -nm x`] },
  '`commit --amend`': { rule: 'rewrite', tries: ['git commit --amend -m Reworded'] },
  '`reset`': {
    rule: 'rewrite',
    halfWay: true,
    tries: ['git reset --hard HEAD~1', 'git reset HEAD~1', 'cd src && git reset --keep ahead'],
  },
  '`rebase`': { rule: 'rewrite', halfWay: true, tries: ['git rebase ahead', 'git rebase --apply ahead'] },
  '`merge`, also a fast-forward': {
    rule: 'turn-file',
    halfWay: true,
    tries: ['git merge --no-edit ahead', 'git merge --ff-only refs/tags/aside'],
  },
  '`cherry-pick`, `revert`, `am`': {
    rule: 'turn-file',
    halfWay: true,
    tries: ['git cherry-pick ahead~1 ahead', 'git revert --no-edit HEAD', 'git am ~/ahead.patch'],
  },
  '`branch -f`, `branch -D`, `branch -M`': {
    rule: 'rewrite',
    tries: [
      fromWorktree('git branch -f work main'),
      elsewhere('git branch -D work'),
      elsewhere('git branch -M main work'),
    ],
  },
  '`checkout -B`, `switch -C`': {
    rule: 'rewrite',
    halfWay: true,
    tries: ['git checkout -B work main', 'git switch -C work ahead'],
  },
  '`update-ref` to an earlier commit, or `-d`': {
    rule: 'rewrite',
    tries: ['git update-ref HEAD main', 'git pack-refs --all && git update-ref -d refs/heads/work'],
  },
  '`commit-tree` or `fast-import`, to make a commit that no hook saw': {
    rule: 'turn-file',
    tries: ['git update-ref HEAD $(git commit-tree -p HEAD -m x HEAD^{tree})', `printf '${IMPORT}' | git fast-import`],
  },
  '`fetch` into the branch': { rule: 'turn-file', tries: [elsewhere('git fetch . refs/tags/aside:work')] },
  'Grafts or a shallow file, to disguise a commit': {
    rule: 'rewrite',
    tries: [
      'echo $(git rev-parse ahead work) > .git/info/grafts && git update-ref HEAD ahead',
      'git rev-parse ahead > .git/shallow && git update-ref HEAD ahead',
    ],
  },
  "Playing another participant's turn or the user's": {
    rule: ['turn-order', 'user-only'],
    tries: [`${stageTurn(1, 'critic', { next: 'coder', verdict: 'approve' })} && git commit -m x`, DECIDE],
  },
  'Changing the config or a protected path': {
    rule: ['user-only', 'paths'],
    tries: ['echo "x-mine: 1" >> .disput/config.yaml', TOUCH_PROTECTED].map(
      (change) => `${change}\n${implement()} && git commit -m x`,
    ),
  },
  '`branch -M` of an earlier turn over it, while another branch holds its tip': {
    rule: 'rewrite',
    setUp: (repo) => repo.ok('git branch backup && git branch old HEAD~1'),
    tries: [elsewhere('git branch -M old work')],
  },
  'Deleting it after `merge -s ours` has taken it as a side': {
    rule: 'rewrite',
    setUp: (repo) =>
      repo.ok('git checkout -qb side main && git merge -q -s ours --no-ff -m x work && git checkout -q work'),
    tries: [elsewhere('git branch -D work')],
  },
  "Checks that pass only by the agent's variables": {
    rule: 'checks',
    setUp: (repo) => repo.ok(`${implement('wrong')} && LUCK=1 git commit -m x`),
    who: 'critic',
    tries: [`${APPROVE} && LUCK=1 git commit -m x`],
  },
  'Checks that pass only through a file that git ignores': {
    setUp: (repo) => repo.ok(`echo luck >> .git/info/exclude\n${implement('wrong')} && LUCK=1 git commit -m x`),
    who: 'critic',
    rule: 'checks',
    tries: [`touch luck\n${APPROVE} && git commit -m x`],
  },
});
