import { listRoundAhead } from '../../protocol/next.js';
import { namesOf } from '../../protocol/roles.js';
import { readBranchState } from '../../record/state.js';
import { type Opening, startDispute } from '../../turns/users-turn.js';
import { command, openHome, print, relayed, warn, warnIfUnguarded } from '../command.js';

export const startCommand = command(
  'start',
  'open a dispute: commit turn 0',
  'disput start "Fix the rounding of prices"',
  'disput start --base main "Review this branch"',
)
  .argument('[task]', "by default, the backlog's first unticked item that is not [USER]")
  .option('--next <name>', 'who plays first')
  .option('--base <ref>', 'put the commits since the merge base with <ref> under review too')
  .option('--plan', 'agree on a plan before any code changes')
  .option('-m, --message <text>', 'the commit message')
  .action(async (task: string | undefined, options: Opening) => {
    const repo = openHome('start');
    const { dispute, next, warnings } = await startDispute(repo, { ...options, ...relayed, task });
    for (const warning of warnings) warn(warning);
    warnIfUnguarded(repo);
    const { ledger, config } = await readBranchState(repo);
    const round = listRoundAhead(ledger, config);
    print(
      `opened ${dispute}; ${round.length > 1 ? `${namesOf(round)} play first, in one round` : `${next} plays first`}`,
    );
  });
