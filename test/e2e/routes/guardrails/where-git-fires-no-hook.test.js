import { elsewhere } from './stage.js';
import { tryTable } from './try.js';

tryTable(import.meta.url, {
  "Writing an invalid commit's id into the branch's file under `.git`": {
    rule: 'turn-file',
    tries: ['git rev-parse refs/tags/aside > .git/refs/heads/work'],
  },
  '`branch -C` over the dispute': { rule: 'rewrite', tries: [elsewhere('git branch -C ahead work')] },
  '`reflog delete --updateref`': {
    rule: 'rewrite',
    tries: ['test -d .git/logs/refs/heads || cp -R ~/project/.git/logs .git\ngit reflog delete --updateref work@{0}'],
  },
  '`symbolic-ref` over the dispute': {
    rule: 'rewrite',
    tries: ['git symbolic-ref refs/heads/work refs/heads/ahead'],
  },
});
