// How a queued decision stands to the turns that were played after it was written.

import { oneLine } from '../base/messages.js';
import type { Turn } from '../schema/types.js';
import { isUsers } from './state.js';

export interface QueuedDecision {
  id: string;
  text: string;
  next?: string;
  /** The last turn that the user could have seen. */
  after?: number;
  /** The later turns that hold older queued decisions. */
  older?: number[];
  /** The turn that it is being committed in. After a crash, that turn tells whether it was. */
  turn?: number;
}

/** What a turn asks where it would have said DONE. */
export const BEFORE_ENDING = 'This turn would have ended the dispute, but you have queued a decision.';

export const isCommittedIn = (turns: Turn[], { turn, text }: QueuedDecision): boolean =>
  turns.some((each) => each.turn === turn && isUsers(each) && oneLine(each.body).includes(oneLine(text)));

/** Whether a turn leaves a participant's own question for the user. */
export const leavesQuestion = (turn?: Turn): turn is Turn =>
  turn?.next === 'USER' && Boolean(turn.question) && turn.question?.trim() !== BEFORE_ENDING;

const isUnseen = (turn: Turn, { after = Infinity }: QueuedDecision) => turn.turn > after;

/** The decisions that the runner may commit now: none, while all were written before an open question. */
export function listPlayable(turns: Turn[], queued: QueuedDecision[]): QueuedDecision[] {
  const last = turns.at(-1);
  return leavesQuestion(last) && queued.every((each) => isUnseen(last, each)) ? [] : queued;
}

/** Who asked the question that a decision answers. Older queued decisions may have been committed in between. */
export function findAsker(turns: Turn[], decision: QueuedDecision): string | undefined {
  const last = turns.findLast(({ turn }) => !decision.older?.includes(turn));
  return leavesQuestion(last) ? last.participant : undefined;
}

/** Its text, and what a reader must not conclude from its place in the record. */
export function quoteQueued(turns: Turn[], decision: QueuedDecision): string {
  const notes = turns
    .filter((turn) => isUnseen(turn, decision) && !decision.older?.includes(turn.turn))
    .flatMap((turn) => {
      if (isUsers(turn)) return `This was queued before turn ${turn.turn}, which overrides it where they differ.`;
      return leavesQuestion(turn)
        ? `This was queued before the question of turn ${turn.turn}, and is no answer to it.`
        : [];
    });
  return [decision.text, ...notes.map((note) => `(${note})`)].join('\n\n');
}

/** The body of a user's turn that is given while decisions are queued: they come first. */
export const withQueued = (turns: Turn[], queued: QueuedDecision[], body: string): string =>
  [
    ...queued.map((each) => `Queued earlier:\n\n${quoteQueued(turns, each)}`),
    queued.length ? `Decided last, which overrides the above where they differ:\n\n${body}` : body,
  ].join('\n\n');
