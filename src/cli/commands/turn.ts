import path from 'node:path';
import { Option } from 'commander';
import { EXIT, Failure, plain, Refusal } from '../../base/messages.js';
import { listSecrets } from '../../fence/secrets.js';
import { openRepo, type Repo } from '../../git/repo.js';
import { actorOf, mayPlay } from '../../protocol/roles.js';
import { ASK_THE_USER } from '../../protocol/rules/paths.js';
import type { TrialResult } from '../../protocol/rules/trials.js';
import { findDiffBase } from '../../record/history.js';
import { readSeatLabel } from '../../record/layout.js';
import { askRunner, findRequestFolder } from '../../record/requests.js';
import { readBranchState, requireDueTurn } from '../../record/state.js';
import { runInSeat, type TrialAnswer } from '../../seat/trials.js';
import { finishTurn, prepareDraft } from '../../turns/complete.js';
import { assertUser, command, note, print, relayed, warn, warnIfUnguarded } from '../command.js';

const DRAFT = {
  written: 'fill it in, write the body, then: disput turn --finish',
  kept: 'the draft is there already; when it is ready: disput turn --finish',
  renumbered: 'an earlier draft now has this number; check it against `disput brief`, then: disput turn --finish',
};

async function runOnBase(repo: Repo, command: string): Promise<void> {
  const { config, head } = requireDueTurn(await readBranchState(repo));
  const result = findRequestFolder(repo)
    ? await askRunner<TrialResult>(repo, { kind: 'on-base', command })
    : await runInSeat(
        repo,
        config,
        { rule: 'checks', command },
        { head: (await findDiffBase(repo, head.id)) ?? head.id },
      );
  process.stdout.write(plain(result.tail));
  if (result.timedOut) warn('it ran past limits.turn_seconds');
  process.exitCode = result.code ?? EXIT.broken;
}

/** The runner takes the draft when the agent ends, as it is then. */
async function judgeInSeat(seat: Repo, message?: string): Promise<void> {
  const { notes, problems } = await askRunner<TrialAnswer>(seat, { kind: 'draft', message });
  for (const text of notes) note(text);
  if (problems.length) throw new Refusal(problems);
  print('the draft is sound; you may still mend it, and the runner commits it when you stop');
}

export const turnCommand = command(
  'turn',
  "write the next turn's skeleton, or finish and commit it",
  '$EDITOR "$(disput turn)"',
  'disput turn --finish -m "Round half up"',
)
  .option('--finish', 'fill in `changed`, `next` and the backlog tick, and commit the turn with the work')
  .option('-m, --message <text>', 'with --finish, the commit message')
  .addOption(new Option('--on-base <command>', "run a command in a checkout of the dispute's base").conflicts('finish'))
  .action(async ({ finish, message, onBase }: { finish?: boolean; message?: string; onBase?: string }) => {
    if (message !== undefined && !finish) throw new Failure('--message goes with --finish');
    const repo = openRepo();
    if (onBase !== undefined) return runOnBase(repo, onBase);
    if (finish && readSeatLabel(repo)) return judgeInSeat(repo, message);
    const due = requireDueTurn(await readBranchState(repo));
    if (!due.player) assertUser('play this turn', ASK_THE_USER);
    const shown = path.relative(process.cwd(), path.join(repo.root, due.file));
    if (finish) {
      listSecrets(repo, due.config);
      await finishTurn(repo, due, { ...relayed, message });
      warnIfUnguarded(repo);
      print(`committed ${shown}`);
      return;
    }
    if (due.player && !mayPlay(actorOf(process.env), due.player)) {
      warn(`this is ${due.next}'s turn, and only DISPUT_PARTICIPANT=${due.next} or a person can commit it`);
    }
    const draft = prepareDraft(repo, due);
    print(shown);
    note(DRAFT[draft]);
  });
