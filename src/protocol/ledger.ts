import type { Answer, Config, RaisedObjection, Ruling, Turn } from '../schema/types.js';
import { writers } from './roles.js';

/** An answer or a ruling in an objection's thread. */
export interface Remark {
  turn: number;
  participant: string;
  says: Answer['reply'] | Ruling['ruling'];
  note?: string;
}

export interface Objection extends RaisedObjection {
  by: string;
  to: string;
  /** The turn that raised it. */
  turn: number;
  state: 'open' | 'answered' | 'closed';
  thread: Remark[];
}

/** A dispute's turns, and what became of each objection. */
export interface Ledger {
  turns: Turn[];
  objections: Objection[];
}

/** Who gets an objection that names nobody. */
export const defaultAddressee = (config: Config | undefined): string => (config && writers(config)[0]?.name) ?? '';

export function ledgerOf(turns: Turn[], config: Config | undefined): Ledger {
  const objections = new Map<string, Objection>();
  for (const { turn, participant, objections: raised = [], answers = [], rulings = [] } of turns) {
    for (const { id, reply, note } of answers) {
      const objection = objections.get(id);
      if (!objection) continue;
      objection.thread.push({ turn, participant, says: reply, note });
      objection.state = objection.severity === 'minor' ? 'closed' : 'answered';
    }
    for (const { id, ruling, note } of rulings) {
      const objection = objections.get(id);
      if (!objection) continue;
      objection.thread.push({ turn, participant, says: ruling, note });
      objection.state = ruling === 'upheld' ? 'open' : 'closed';
    }
    for (const objection of raised) {
      if (objections.has(objection.id)) continue;
      const to = objection.to ?? defaultAddressee(config);
      objections.set(objection.id, { ...objection, by: participant, to, turn, state: 'open', thread: [] });
    }
  }
  return { turns, objections: [...objections.values()] };
}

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

/** Once an objection was answered `fixed`, its proof must keep passing, until a waiver retires it. */
export const isBinding = ({ proof, thread }: Objection): boolean =>
  proof !== undefined && thread.some(({ says }) => says === 'fixed') && !isWaived({ thread });

export const isWaived = ({ thread }: Pick<Objection, 'thread'>): boolean =>
  thread.some(({ says }) => says === 'waived');

export const labelOf = ({ id, title }: RaisedObjection): string => `${id} "${title}"`;
