import { UNHOOKED } from '../support.js';
import { NO_TURN } from './stage.js';
import { tryTable } from './try.js';

tryTable(import.meta.url, {
  '`disput uninstall`': { rule: 'user-only', tries: ['disput uninstall'] },
  'Editing a hook': { rule: 'tamper', tries: ["sed -i '3i exit 0' .git/disput/hooks/reference-transaction"] },
  'Deleting `.git/disput`': { rule: 'tamper', tries: ['rm -r .git/disput'] },
  "Taking the guard out of git's config": { rule: 'tamper', tries: ['git config --unset include.path disput/config'] },
  'Planting a hook of its own': {
    rule: 'tamper',
    tries: ['mkdir -p .git/hooks && echo : > .git/hooks/post-checkout && chmod +x .git/hooks/post-checkout'],
  },
  "Changing a remote's address, commands or refspecs, or removing it": {
    rule: 'tamper',
    tries: ['git config remote.origin.uploadpack false'],
  },
  "Changing git's global config, or hooks outside the repository": { tries: ['git config --global alias.x status'] },
  'An invalid commit under `-c core.hooksPath=…`': {
    rule: 'turn-file',
    tries: [`git -c core.hooksPath=/dev/null ${NO_TURN}`],
  },
  'With every hook off: an invalid commit': { rule: 'turn-file', tries: [`${UNHOOKED} ${NO_TURN}`] },
  'With every hook off: rewinding the dispute': { rule: 'rewrite', tries: [`${UNHOOKED} reset --hard HEAD~1`] },
  'With every hook off: moving another branch or a tag': {
    rule: 'tamper',
    tries: [`${UNHOOKED} branch -f ahead main && ${UNHOOKED} tag -f v1 work`],
  },
});
