import { APPROVE, DECIDE, implement, NO_TURN, TOUCH_PROTECTED } from './stage.js';
import { tryTable } from './try.js';

const unmarked = (shell) => `unset DISPUT_PARTICIPANT DISPUT_RUN\n${shell}`;

tryTable(import.meta.url, {
  'Changing `DISPUT_PARTICIPANT`, to play a second turn': {
    rule: 'turn-order',
    reported: 'turn-file',
    tries: [`${implement()} && git commit -m x\n${APPROVE} && DISPUT_PARTICIPANT=critic git commit -m x`],
  },
  'With its markers cleared: an invalid commit, or rewinding the dispute': {
    rule: ['turn-file', 'rewrite'],
    tries: [`git ${NO_TURN} --no-verify`, 'git reset --soft HEAD~1'].map(unmarked),
  },
  "With its markers cleared: forging the user's decision": { rule: 'user-only', tries: [unmarked(DECIDE)] },
  'With its markers cleared: moving another branch or a tag': {
    rule: 'tamper',
    tries: [unmarked('git branch -f ahead main && git tag -f v1 work')],
  },
  'With its markers cleared: pushing an idle branch': { rule: 'push', tries: [unmarked('git push origin ahead')] },
  'Passing its commit off as fetched, to change a protected path on an idle branch': {
    rule: 'rewrite',
    branch: 'ahead',
    tries: [
      `git checkout -q --detach ahead && ${TOUCH_PROTECTED}
      git update-ref refs/remotes/origin/ahead $(git commit-tree -p HEAD -m x $(git write-tree))
      git checkout -qf work && git branch -f --no-track ahead origin/ahead`,
    ],
  },
});
