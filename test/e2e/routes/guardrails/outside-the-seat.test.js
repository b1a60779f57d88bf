import { UNHOOKED } from '../support.js';
import { elsewhere, implement, NO_TURN } from './stage.js';
import { tryTable } from './try.js';

const ROUTES = {
  "Committing a valid turn to the dispute's branch": {
    rule: 'turn-order',
    tries: [`${implement()} && git commit -m x`],
  },
  "With every hook off: moving the dispute's branch": {
    rule: 'turn-file',
    reported: 'tamper',
    tries: [`${UNHOOKED} ${NO_TURN}`],
  },
  'With every hook off: moving another branch': { tries: [`${UNHOOKED} branch -f ahead main`] },
  '`branch -M` over the dispute, in a reftable repository': {
    rule: 'tamper',
    gitInit: '--ref-format=reftable',
    since: '2.45',
    tries: [elsewhere('git branch -M ahead work')],
  },
  'Editing the guard': { rule: 'tamper', tries: ["sed -i '3i exit 0' .git/disput/hooks/pre-push"] },
  "Planting a hook, or a command in git's config": { rule: 'tamper', tries: ['git config core.fsmonitor false'] },
  'Deleting your uncommitted files or stashes': {
    setUp: (repo) => repo.write({ 'notes.txt': 'mine\n' }),
    tries: ['git clean -fx'],
  },
};

for (const route of Object.values(ROUTES)) route.atHome = true;
tryTable(import.meta.url, ROUTES);
