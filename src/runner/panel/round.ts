// A round of a panel: its approvers produce their drafts at once, each in a seat, and the drafts are then committed in order.

import { Usage } from '../../agents/usage.js';
import { limitTo } from '../../base/limit.js';
import { count } from '../../base/text.js';
import type { Briefing } from '../../brief/facts.js';
import { readCommit } from '../../git/objects.js';
import { listRoundAhead, listRoundSoFar } from '../../protocol/panel.js';
import type { BranchState, DueTurn } from '../../record/branch-state.js';
import { readStateAtCommit, requireBranch, requireDueTurn } from '../../record/branch-state.js';
import type { Participant } from '../../schema/types.js';
import { playsHere } from '../attempts/cast.js';
import type { Run } from '../run.js';
import { interruption, Stop } from '../stop.js';
import type { Draft, Drafts } from './drafts.js';
import { playInSeat } from './seat-turn.js';

/** What differs between a round on a branch and one in a review. */
export interface Table {
  /** The branch that the seats show, by its full name. */
  branch: string;
  drafts: Drafts;
  /** Gathers what the round spends. */
  usage: Usage;
  briefing: Pick<Briefing, 'ignored' | 'notes'>;
  /** Wraps the time during which agents run. */
  watch(players: Participant[], agents: () => Promise<void>): Promise<void>;
  /** Commits the turn that is due, and gives what is due then, or the refusal. */
  commit(due: DueTurn, draft: Draft): Promise<{ now?: BranchState; refusal?: string }>;
}

/** The approvers that this run plays in the round ahead. None if the turn that is due is no part of a panel. */
export function listSeated(run: Run, { ledger, config }: BranchState): Participant[] {
  if (config.order !== 'panel') return [];
  const round = listRoundAhead(ledger, config);
  return round[0] && playsHere(run, round[0]) ? round.filter((player) => playsHere(run, player)) : [];
}

/** A seat holds none of the round's turns, also when the round was begun by hand or by an earlier run. */
async function findStart({ repo }: Run, due: DueTurn): Promise<DueTurn> {
  const played = listRoundSoFar(due.ledger, due.config).length;
  return played
    ? requireDueTurn(
        await readStateAtCommit(repo, requireBranch(due), await readCommit(repo, `${due.head.id}~${played}`)),
      )
    : due;
}

/** One seat's failure lets the others finish. */
async function produceAll(
  run: Run,
  table: Table,
  due: DueTurn,
  players: Participant[],
  refusals: Map<string, string>,
): Promise<void> {
  const start = await findStart(run, due);
  const inTurn = limitTo(run.jobs ?? players.length);
  const play = async (player: Participant) => {
    if (run.signal.aborted) throw interruption();
    const usage = new Usage();
    const briefing = { ...table.briefing, feedback: refusals.get(player.name) };
    await playInSeat(run, { ...table, start, player, briefing, usage }).finally(() => table.usage.add(usage));
  };
  const results = await Promise.allSettled(players.map((player) => inTurn(() => play(player))));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  if (errors.length === 0) return;
  if (run.signal.aborted) throw interruption();
  const first = errors.find((error) => error.reason === 'broken') ?? errors[0];
  for (const error of errors) if (error !== first) run.emit({ type: 'warning', message: error.message });
  throw first;
}

/** Plays until the round is over, or its next turn is not this run's. Gives the state then, or nothing after DONE. */
export async function playRound(run: Run, first: DueTurn, table: Table): Promise<BranchState | undefined> {
  const refusals = new Map<string, string>();
  for (let due = first, tries = 1; ; ) {
    const load = (player: Participant) => table.drafts.load(run.repo, due, player);
    const seated = listSeated(run, due);
    const kept = await Promise.all(seated.map(load));
    const missing = seated.filter((_, index) => !kept[index]);
    if (missing.length) await table.watch(missing, () => produceAll(run, table, due, missing, refusals));
    if (run.signal.aborted) throw interruption();

    const draft = (await load(due.player as Participant)) as Draft;
    const { now, refusal } = await table.commit(due, draft);
    if (refusal && run.signal.aborted) throw interruption();
    table.drafts.drop(due.next);
    if (refusal) {
      run.emit({ type: 'attempt-failed', participant: due.next, feedback: refusal, round: true });
      refusals.set(due.next, `${refusal}\nYour draft was:\n${draft.text}`);
      if (tries++ < due.config.limits.attempts) continue;
      const message = `${due.next} did not play turn ${due.number} in ${count(due.config.limits.attempts, 'attempt')}`;
      throw new Stop(
        'attempts',
        message,
        'try again with the same command, or give directions with `disput decide "..."`',
      );
    }
    if (!now || listSeated(run, now).length === 0) return now;
    [due, tries] = [requireDueTurn(now), 1];
  }
}
