import { count } from '../base/messages.js';
import type { Answer, Config, Evidence, RaisedObjection, Ruling, Turn, TurnFields } from '../schema/types.js';
import { writers } from './roles.js';

/** What a turn says of one objection. */
interface ObjectionMove {
  id: string;
  says: Answer['reply'] | Ruling['ruling'] | 'raised';
  /** Only with `raised`. */
  title?: string;
}

/** What a turn did to the objections: the one source of commit subjects, progress lines and reports. */
export const listMoves = ({ answers = [], rulings = [], objections = [] }: Partial<TurnFields>): ObjectionMove[] => [
  ...answers.map(({ id, reply }) => ({ id, says: reply })),
  ...rulings.map(({ id, ruling }) => ({ id, says: ruling })),
  ...objections.map(({ id, title }) => ({ id, says: 'raised' as const, title })),
];

/** How every command words a dispute's length: by its last turn's number, since turn 0 only sets the task. */
export const countTurns = (last: number): string => count(Math.max(last, 0), 'turn');

/** An answer or a ruling in an objection's thread. */
interface Remark {
  turn: number;
  participant: string;
  says: Answer['reply'] | Ruling['ruling'];
  note?: string;
  /** The new proof that an `upheld` brought. */
  proof?: string;
}

export interface Objection extends RaisedObjection {
  by: string;
  to: string;
  /** The turn that raised it. */
  turn: number;
  /** The turn that brought `proof`, which is the latest: an `upheld` ruling may replace it. */
  proofTurn?: number;
  /** The record's copy of `test`, as a path from the dispute's folder. */
  testCopy?: string;
  /** The first objection to the same fault: its own id, unless it says `same`. */
  fault: string;
  state: 'open' | 'answered' | 'closed';
  thread: Remark[];
}

/** A dispute's turns, and what became of each objection. */
export interface Ledger {
  turns: Turn[];
  objections: Objection[];
}

/** Who gets an objection that names nobody. */
const defaultAddressee = (config: Config | undefined): string => (config && writers(config)[0]?.name) ?? '';

function stateAfter(says: Remark['says'], severity: Objection['severity']): Objection['state'] {
  if (says === 'upheld') return 'open';
  return says === 'closed' || says === 'waived' || severity === 'minor' ? 'closed' : 'answered';
}

/** Where the record keeps the `test` that comes with a proof. Both paths start at the dispute's folder. */
export const testCopyOf = (proof: string): string => `${proof}.test`;

const proofFields = ({ proof, test, evidence }: RaisedObjection | Ruling, turn: number): Partial<Objection> =>
  proof ? { proof, proofTurn: turn, evidence, ...(test && { test, testCopy: testCopyOf(proof) }) } : {};

/** The answers, and a copy for each open objection to the same fault that has none of its own. */
export function copyAnswers(objections: Objection[], answers: Answer[]): Answer[] {
  const given = new Map(answers.map((answer) => [answer.id, answer]));
  const answered = objections.filter(({ id }) => given.has(id));
  const copies = objections.flatMap(({ id, same, fault, state }) => {
    if (state !== 'open' || given.has(id)) return [];
    const answer = given.get(same ?? '') ?? given.get(answered.find((other) => other.fault === fault)?.id ?? '');
    return answer ? { ...answer, id } : [];
  });
  return [...answers, ...copies];
}

/** The objections after one more turn. Those that it does not touch are shared, and none is changed in place. */
function afterTurn(earlier: Objection[], played: Turn, addressee: string): Objection[] {
  const { turn, participant, objections: raised = [], answers = [], rulings = [] } = played;
  const objections = [...earlier];
  const indexOf = (id: string) => objections.findLastIndex((objection) => objection.id === id);
  const remark = (id: string, says: Remark['says'], note: string | undefined, brought: Partial<Objection> = {}) => {
    const index = indexOf(id);
    const objection = objections[index];
    if (!objection) return;
    const { proof } = brought;
    const thread = [...objection.thread, { turn, participant, says, note, ...(proof && { proof }) }];
    const state = stateAfter(says, objection.severity);
    objections[index] = { ...objection, thread, state, ...brought };
  };
  for (const { id, reply, note } of copyAnswers(earlier, answers)) remark(id, reply, note);
  for (const each of rulings) {
    remark(each.id, each.ruling, each.note, each.ruling === 'upheld' ? proofFields(each, turn) : {});
  }
  for (const objection of raised) {
    if (indexOf(objection.id) >= 0) continue;
    const { id, to = addressee, same = '' } = objection;
    objections.push({
      ...objection,
      by: participant,
      to,
      turn,
      ...proofFields(objection, turn),
      fault: objections[indexOf(same)]?.fault ?? id,
      state: 'open',
      thread: [],
    });
  }
  return objections;
}

/** Callers ask for the ledgers of nearly the same turns again and again, so each step of the latest is kept. */
let latest = { addressee: '', steps: [] as { turn: Turn; objections: Objection[] }[] };

export function ledgerOf(turns: Turn[], config: Config | undefined): Ledger {
  const addressee = turns[0]?.author ?? defaultAddressee(config);
  if (latest.addressee !== addressee) latest = { addressee, steps: [] };
  const { steps } = latest;
  let objections: Objection[] = [];
  for (const [index, turn] of turns.entries()) {
    let step = steps[index];
    if (step?.turn !== turn) {
      step = { turn, objections: afterTurn(objections, turn, addressee) };
      steps.splice(index, steps.length, step);
    }
    objections = step.objections;
  }
  return { turns, objections };
}

/** Whether every objection was closed when a turn of the ledger had been played. */
export const wasAllClosedAt = ({ objections }: Ledger, number: number): boolean =>
  objections.every(({ turn, severity, thread }) => {
    const last = thread.findLast((remark) => remark.turn <= number);
    return turn > number || (last !== undefined && stateAfter(last.says, severity) === 'closed');
  });

export const notClosed = ({ objections }: Ledger): Objection[] => objections.filter(({ state }) => state !== 'closed');

export const answersOwed = ({ objections }: Ledger, name: string): Objection[] =>
  objections.filter(({ to, state }) => to === name && state === 'open');

export const rulingsOwed = ({ objections }: Ledger, name: string): Objection[] =>
  objections.filter(({ by, state }) => by === name && state === 'answered');

export const nextObjectionId = ({ objections }: Ledger, skip = 0): string => `O${objections.length + skip + 1}`;

export const lastTurnOf = ({ turns }: Ledger, name: string): Turn | undefined =>
  turns.findLast(({ participant }) => participant === name);

export const changedAfter = ({ turns }: Ledger, number: number): boolean =>
  turns.some(({ turn, changed }) => changed && turn > number);

/** What was said since the objection got its latest proof, or all that was said. */
const sinceProof = (thread: Remark[]): Remark[] => thread.slice(thread.findLastIndex(({ proof }) => proof) + 1);

/** Once an objection was answered `fixed`, its proof must keep passing, until a waiver or a new proof retires it. */
export const isBinding = ({ proof, thread }: Objection): boolean =>
  proof !== undefined && sinceProof(thread).some(({ says }) => says === 'fixed') && !isWaived({ thread });

export const isWaived = ({ thread }: Pick<Objection, 'thread'>): boolean =>
  sinceProof(thread).some(({ says }) => says === 'waived');

/** Whether its proof failed and then passed, and the fix has not been rejected. Any other fix is taken on trust. */
export const isProved = (objection: Objection): boolean => isBinding(objection) && objection.state !== 'open';

/** The proofs that a turn brings, with its objections and its rulings, as paths from the dispute's folder. */
export const listProofs = ({ objections = [], rulings = [] }: Partial<TurnFields>): string[] =>
  [...objections, ...rulings].flatMap(({ proof }) => proof ?? []);

/** An objection without a proof was found by reading. Null for a proof that was never run on the base. */
export function evidenceOf({ proof, evidence }: RaisedObjection): Evidence | null {
  if (!proof) return 'read';
  return evidence === 'regression' || evidence === 'failing' ? evidence : null;
}

export const labelOf = ({ id, title }: RaisedObjection): string => `${id} "${title}"`;
