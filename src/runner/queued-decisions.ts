import { turnFile } from '../base/paths.js';
import type { Commit } from '../git/objects.js';
import { actorOf } from '../protocol/actor.js';
import { limitReached } from '../protocol/next.js';
import { isPlanning } from '../protocol/plan.js';
import { findAsker, isCommittedIn, listPlayable, quoteQueued } from '../protocol/queue.js';
import { participantNamed, writers } from '../protocol/roles.js';
import type { DueTurn } from '../record/branch-state.js';
import { dropQueued, listPending, listQueued, takeFromQueue } from '../record/queue.js';
import { decisionFields } from '../turns/decide.js';
import { usersTurn } from '../turns/skeleton.js';
import { accept } from './accept.js';
import { findKeptDraft, writeFiles } from './draft.js';
import type { Run } from './run.js';
import type { Target } from './target.js';
import { moveTarget } from './target.js';

/** Makes the oldest queued decision the user's turn, if one may be played now, and gives that commit. */
export async function playQueuedDecision(run: Run, target: Target, due: DueTurn): Promise<Commit | undefined> {
  const { repo } = run;
  const { dispute, ledger, config, head, number } = due;
  // A kill may have come between a decision's turn and its removal from the queue.
  for (const each of listQueued(repo, dispute.name))
    if (isCommittedIn(dispute.turns, each)) dropQueued(repo, dispute.name, each);
  const [queued] = listPlayable(ledger.turns, listPending(repo, dispute));
  if (!queued) return undefined;
  // A turn that is played, and only waits for a file to be out of the way, comes first.
  if (due.player && (await findKeptDraft(repo, target, due.next, due.player, due))) return undefined;
  const limit = due.next === 'USER' && limitReached(ledger, config);
  if (limit) run.emit({ type: 'warning', message: `${limit}, and your queued decision lets the dispute go on` });

  const asker = findAsker(ledger.turns, queued);
  const hasObjected = ledger.objections.some(({ by, state }) => by === asker && state === 'open');
  const named = [queued.next, hasObjected ? undefined : asker].map((name) => participantNamed(config, name ?? ''));
  const next = (named.find(Boolean) ?? writers(config)[0])?.name;
  const fields = decisionFields(dispute, config, { text: queued.text, rulings: [], next, plan: isPlanning(ledger) });
  const files = { [turnFile(dispute.name, number, 'user')]: usersTurn(fields, quoteQueued(dispute.turns, queued)) };
  const tree = await writeFiles(repo, head.tree, files);
  const wording = { summary: `turn ${number} by the user: ${queued.text}` };
  // The decision is a person's, whoever started the runner.
  const { commit } = await accept(run, target, { tree, head, actor: actorOf({}), wording });
  await takeFromQueue(repo, dispute, [queued], number, () => moveTarget(run, target, head, commit));
  run.emit({ type: 'decision-played', turn: number, text: queued.text, commit: commit.id });
  return commit;
}

/** Tells of the decisions that stay queued when the runner stops. */
export function warnOfUnplayed(run: Run, { dispute }: DueTurn, isOpen: boolean): void {
  const why = isOpen
    ? 'this stays queued, and goes into the turn of your next `disput decide`'
    : 'the dispute ended before your queued decision could be played';
  for (const { text } of listQueued(run.repo, dispute.name)) run.emit({ type: 'warning', message: `${why}: ${text}` });
}
