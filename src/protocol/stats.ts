// What review found and what it cost, summed over disputes. What is unknown is null.
import { groupBy } from '../base/async.js';
import type { Evidence, Turn } from '../schema/types.js';
import { evidenceOf, isProved, isWaived, ledgerOf, type Objection } from './ledger.js';
import type { Seal } from './seal.js';
import { isUsers } from './state.js';

/** A dispute's turns, and their commits' seals by turn number. */
export interface SealedDispute {
  turns: Turn[];
  seals: Map<number, Seal>;
}

export type Tally = ReturnType<typeof tally>;

export interface Stats {
  disputes: number;
  participants: (Tally & { name: string; approves: boolean; writes: boolean })[];
  /** Approvers' turns only. */
  models: (Tally & { model: string | null })[];
  /** The disputes with several approvers, and those in which a fault was fixed that only a later approver raised. */
  secondApprover: { disputes: number; changed: number | null };
}

/** Whether an objection's latest answer is a `fixed` that was not rejected. */
export const isFixed = ({ state, thread }: Pick<Objection, 'state' | 'thread'>): boolean =>
  state !== 'open' && thread.findLast(({ says }) => says !== 'closed' && says !== 'waived')?.says === 'fixed';

/** One participant's turn, with what came of it. */
interface Entry {
  dispute: SealedDispute;
  name: string;
  approves: boolean;
  seal?: Seal;
  /** What players that failed have spent on it. That is the participant's cost, but not the model's. */
  earlierUsd?: number;
  raised: Objection[];
  /** For each `fixed` that it answered, whether that was upheld. */
  claims: boolean[];
}

function listEntries(dispute: SealedDispute): Entry[] {
  const { objections } = ledgerOf(dispute.turns, undefined);
  const approving = new Set(
    dispute.turns.flatMap(({ role, verdict, objections }) => (verdict || objections ? role : [])),
  );
  const claimsIn = (turn: number) =>
    objections.flatMap(({ thread }) =>
      thread.flatMap((remark, at) =>
        remark.turn === turn && remark.says === 'fixed' ? thread[at + 1]?.says === 'upheld' : [],
      ),
    );
  return dispute.turns
    .filter((turn) => !isUsers(turn))
    .map(({ turn, participant, role }) => ({
      dispute,
      name: participant,
      approves: approving.has(role),
      seal: dispute.seals.get(turn),
      earlierUsd: dispute.seals.get(turn)?.earlierUsd,
      raised: objections.filter((objection) => objection.turn === turn),
      claims: claimsIn(turn),
    }));
}

const largestFirst = <K>(entries: Entry[], keyOf: (entry: Entry) => K): [K, Entry[]][] =>
  [...groupBy(entries, keyOf)].sort(([, a], [, b]) => b.length - a.length);

const hasCost = ({ seal }: Entry) => seal?.usage?.usd !== undefined;
const sumCosts = (entries: Entry[]) =>
  entries.reduce((sum, { seal, earlierUsd = 0 }) => sum + (seal?.usage?.usd ?? 0) + earlierUsd, 0);
const countFixed = (entries: Entry[]) => entries.flatMap(({ raised }) => raised).filter(isFixed).length;
const rounded = (usd: number) => Number(usd.toFixed(6));

/** The turns of one participant or model, and what became of the objections that those turns raised. */
function tally(entries: Entry[]) {
  const raised = entries.flatMap((entry) => entry.raised);
  const claims = entries.flatMap((entry) => entry.claims);
  const countWith = (evidence: Evidence) => raised.filter((objection) => evidenceOf(objection) === evidence).length;
  const turnsWithCost = entries.filter(hasCost).length;
  const priced = largestFirst(entries, ({ dispute }) => dispute).flatMap(([, own]) => (own.every(hasCost) ? own : []));
  return {
    turns: entries.length,
    raised: raised.length,
    repeats: raised.filter(({ same }) => same).length,
    evidence: { regression: countWith('regression'), failing: countWith('failing'), read: countWith('read') },
    tests: raised.filter(({ test }) => test).length,
    fixed: countFixed(entries),
    proved: raised.filter(isProved).length,
    disputed: raised.filter(({ thread }) => thread.some(({ says }) => says === 'disputed')).length,
    waived: raised.filter(isWaived).length,
    /** The sum of what the seals record. `turnsWithCost` have the cost of the player who played them. */
    usd: turnsWithCost || entries.some(({ earlierUsd }) => earlierUsd) ? rounded(sumCosts(entries)) : null,
    turnsWithCost,
    /** Over the disputes in which each of its turns has a cost. */
    usdPerFix: countFixed(priced) ? rounded(sumCosts(priced) / countFixed(priced)) : null,
    /** The `fixed` answers that these turns gave, and how many of them were then upheld. */
    fixesClaimed: claims.length,
    fixesRejected: claims.filter(Boolean).length,
  };
}

/** A repeat would have been fixed without it. */
const hasOwnFix = (entries: Entry[]) =>
  entries.some(({ raised }) => raised.some((each) => !each.same && isFixed(each)));

export function sumUp(disputes: SealedDispute[]): Stats {
  const byDispute = disputes.map(listEntries);
  const entries = byDispute.flat();
  const later = byDispute
    .map((own) => own.filter(({ approves }) => approves))
    .map((judging) => judging.filter(({ name }) => name !== judging[0]?.name))
    .filter((own) => own.length);
  return {
    disputes: disputes.length,
    participants: largestFirst(entries, ({ name }) => name).map(([name, own]) => ({
      name,
      approves: own.some(({ approves }) => approves),
      writes: own.some(({ approves }) => !approves),
      ...tally(own),
    })),
    models: largestFirst(
      entries.filter(({ approves }) => approves).map((entry) => ({ ...entry, earlierUsd: undefined })),
      ({ seal }) => seal?.model || null,
    ).map(([model, own]) => ({ model, ...tally(own) })),
    secondApprover: { disputes: later.length, changed: later.length ? later.filter(hasOwnFix).length : null },
  };
}
