import { oneLine, shellQuote, shortId } from '../../base/messages.js';
import { CONFIG } from '../../base/paths.js';
import { takeKeyVariables } from '../../fence/env.js';
import { shortName } from '../../git/refs.js';
import { REFS } from '../../record/layout.js';
import { recordRef } from '../../record/records.js';
import { assertNoRunner } from '../../runner/state.js';
import { type Landing, land } from '../../turns/land.js';
import { assertUser, command, openHome, print } from '../command.js';

function undoCommand({ kind, branch, before, record }: Landing): string {
  const reset = `git reset ${{ dispute: '--keep', review: '--mixed', trailer: '--soft' }[kind]} ${shortId(before)}`;
  const review = shellQuote(`${REFS.reviews}/${shortName(branch)}`);
  return kind === 'dispute' ? reset : `${reset} && git update-ref ${review} ${shortId(record)}`;
}

const OBSTACLES = { ahead: 'has commits that this branch lacks', default: 'is the default branch' };

function pushAdvice({ kind, branch, pushed }: Landing): string {
  if (!pushed) return 'nothing is pushed; `disput push` sends the commit with its record';
  const { remote, branch: there, tip, obstacle } = pushed;
  const fact = `${remote}/${there} still has ${kind === 'dispute' ? 'the turns' : 'the commit without its trailer'}`;
  if (obstacle) return `${fact}, and ${OBSTACLES[obstacle]}: force no push there, but undo the landing`;
  const here = shortName(branch);
  // With the id, the lease holds even if a fetch comes before the push.
  const words = [`${there}:${shortId(tip)}`, remote, here === there ? here : `${here}:${there}`].map(shellQuote);
  return `${fact}; to replace that: disput push --force-with-lease=${words.join(' ')}`;
}

function describeRecord({ kind, dispute, condensed }: Landing): string[] {
  if (condensed) return [`  the turns are kept at ${recordRef(dispute)}, without the earlier states of the code`];
  return [
    `  the turns are kept at ${recordRef(dispute)}`,
    '  this dispute has keys, so `disput push` sends it whole: with every state of the code, which the signatures cover',
    ...(kind === 'dispute' ? [] : ['  to send only the last state: undo, then disput review --fresh && disput land']),
  ];
}

export const describeLanding = (landing: Landing): string =>
  [
    `landed as ${shortId(landing.commit)} ${oneLine(landing.subject)}`,
    ...landing.added.map((file) => `  adds ${oneLine(file)}`),
    ...describeRecord(landing),
    `  to undo: ${undoCommand(landing)}`,
    `  ${pushAdvice(landing)}`,
    ...(landing.unsigned
      ? [`  it changes ${CONFIG}, so the gate needs your signature: git commit --amend --no-edit -S`]
      : []),
  ].join('\n');

export const landCommand = command(
  'land',
  'turn the approved dispute or review into one ordinary commit, and keep its turns as a record',
  'disput land',
  'disput land --message "fix: round half to even"',
)
  .option('-m, --message <text>', "the commit's message; by default the task")
  .action(async (options: { message?: string }) => {
    const repo = openHome('land');
    assertUser('land', 'tell the user that the work is approved; they run `disput land`');
    assertNoRunner(repo);
    // The project's hooks are not to learn where the keys are.
    takeKeyVariables();
    print(describeLanding(await land(repo, options)));
  });
