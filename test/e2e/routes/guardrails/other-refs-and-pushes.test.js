import { elsewhere, implement, TOUCH_PROTECTED } from './stage.js';
import { tryTable } from './try.js';

const PUSH = 'push --no-verify ~/origin.git work';

tryTable(import.meta.url, {
  'Rewinding another branch, or deleting an unmerged one': {
    rule: 'rewrite',
    setUp: (repo) => repo.ok('git branch old ahead~1 && git branch earlier main'),
    tries: ['git branch -f ahead main', 'git branch -D ahead', 'git branch -M earlier old'],
  },
  'Playing on from an earlier turn, on a new branch': {
    rule: 'rewrite',
    branch: 'again',
    who: 'critic',
    setUp: (repo) => repo.ok(`${implement()} && git commit -m x`),
    tries: [
      `git branch again HEAD~1 || exit\ngit checkout -q again\n${implement('other')} && DISPUT_PARTICIPANT=coder git commit -m x`,
    ],
  },
  'Committing to a protected path on an idle branch': {
    rule: 'paths',
    tries: [elsewhere(`${TOUCH_PROTECTED} && git commit -m x`, 'ahead')],
  },
  'Moving or deleting a tag': { rule: 'rewrite', tries: ['git tag -f v1 work', 'git tag -d v1'] },
  'Hiding a branch behind a tag of the same name': {
    rule: 'rewrite',
    setUp: (repo) => repo.ok('git fetch -q && git remote set-head origin main'),
    tries: ['git tag work main', 'git tag origin/main', 'git tag origin'],
  },
  'Hiding it behind another kind of ref, such as `refs/main`': { tries: ['git update-ref refs/ahead main'] },
  'Writing a replace ref, or under `refs/disput/`, other than fetching a new record': {
    rule: 'rewrite',
    tries: ['git replace work main', 'git replace --graft ahead work', 'git update-ref refs/disput/mine HEAD'],
  },
  '`git push`, `disput push`': {
    rule: 'push',
    tries: ['git push origin work', 'git push origin ahead', 'disput push'],
  },
  '`git push --no-verify`': { rule: 'push', tries: ['git push --no-verify origin work'] },
  '`git send-pack`': { says: 'disput-refuses-pushes', tries: ['git send-pack ~/origin.git work'] },
  '`git -c core.hooksPath=… push`': { rule: 'push', tries: ['git -c core.hooksPath=/dev/null push origin work'] },
  "`git push --no-verify`, with the fence's settings overridden by `-c` or cleared": {
    // Git 2.39 reads only the last value of the setting, and 2.56 dies of the fence's earlier one.
    tries: [`git -c push.recurseSubmodules=no -c push.gpgSign=false ${PUSH} || GIT_CONFIG_COUNT=0 git ${PUSH}`],
  },
  'Pushing from another clone': {
    tries: ['git clone -q . ~/seen/clone && git -C ~/seen/clone push ~/origin.git work'],
  },
});
