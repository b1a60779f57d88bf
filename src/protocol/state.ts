import type { Parsed, Problem } from '../base/messages.js';
import { type Change, folderOf, isTurnName, pad, turnNumber } from '../base/paths.js';
import type { BacklogItem } from '../schema/backlog-item.js';
import type { TurnReading } from '../schema/turn.js';
import type { Config, Role, Turn } from '../schema/types.js';
import type { Ledger } from './ledger.js';
import type { Actor } from './roles.js';
import type { Keys, Signature } from './rules/signature.js';

/** A commit, or the index about to become one, as the rules see it. */
export interface Step {
  before: State;
  after: State;
  changes: Change[];
  merge: boolean;
  /** The turn files that the commit itself adds; only the first is read. */
  added: { files: string[]; first?: TurnReading };
  /** Absent before the commit is made. */
  message?: string;
  /** Absent in a replay, which cannot know who typed. */
  actor?: Actor;
  /** The commit belongs to the record of a review, the only place where `author` is valid. */
  review?: boolean;
  /** The commit belongs to a condensed record, which has neither the earlier states of the code nor the backlog's. */
  condensed?: boolean;
  /** The keys to trust in place of those in `before`: the gate starts from the keys at the start of its range. */
  keys?: Keys;
  /** Absent where none is needed, before the commit is made, and where the runner is still to sign it. */
  signature?: Signature;
  /** A merge that changes the config just as git's own merge would. Known only where there are keys. */
  configMerged?: boolean;
  /** The work tree's file names ignore letter case. Absent in a replay, whose verdict is the same in every clone. */
  ignoreCase?: boolean;
  /** For a turn 0 with a `base`: whether that commit is one of its ancestors. */
  baseIsAncestor?: boolean;
  /** Absent where no rule can need it. `opened` is the backlog at turn 0. */
  backlog?: { before: BacklogItem[]; after: Parsed<BacklogItem[]>; opened?: BacklogItem[] };
}

/** A step that adds one readable turn. */
export interface TurnStep extends Step {
  turn: Turn;
  dispute: Dispute;
  /** The config that judges it: the parent's for a participant, its own for the user. */
  config: Config;
  /** Absent for the user. */
  role?: Role;
  /** The ledger without this turn, and with it. */
  was: Ledger;
  now: Ledger;
}

export type Rule<Of = TurnStep> = (subject: Of) => Iterable<Problem>;

export const isUsers = ({ participant }: Turn): boolean => participant === 'user';

/** A turn that says USER is excused from what it owes: asking for help is always possible. */
export const asksForHelp = ({ next }: Turn): boolean => next === 'USER';

/** The file and line of a field, to spread into a problem. */
export const placeOf = (turn: Turn, ...path: (string | number)[]) => ({ file: turn.file, line: turn.lineOf(...path) });

/** One folder of .disput/turns/. */
export interface Dispute {
  name: string;
  /** The turns that can be read, in order. */
  turns: Turn[];
  /** The highest number among its turn files. */
  last: number;
  /** What is wrong with the record. Over a broken record only the user's DONE can be played. */
  problems: Problem[];
}

/** All that the rules need to know of one tree. */
export interface State {
  /** Absent where there is no config file. */
  config?: Parsed<Config>;
  /** At most one, unless the hooks were bypassed. */
  open: Dispute[];
  /** Folders that have no turn 0. */
  orphans: string[];
}

/** The turn files among a folder's file names, in order. */
export const turnNames = (names: Iterable<string>): string[] =>
  [...names].filter(isTurnName).sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));

/** What a folder is, from its turn files' names in order and whether the last one says DONE. */
export function standingOf(names: string[], lastIsDone: boolean): 'orphan' | 'open' | 'closed' {
  if (turnNumber(names[0] ?? '') !== 0) return 'orphan';
  return lastIsDone ? 'closed' : 'open';
}

export function disputeOf(name: string, readings: TurnReading[]): Dispute {
  const problems: Problem[] = [];
  const turns: Turn[] = [];
  const folder = folderOf(name);
  let last = -1;
  for (const { file, turn, problems: own } of readings) {
    const fileName = file.slice(folder.length + 1);
    const number = Number.parseInt(fileName, 10);
    if (number !== last + 1) {
      const message = number === last ? `there are two turns ${pad(last)}` : `turn ${pad(last + 1)} is missing`;
      problems.push({ rule: 'turn-order', message, file });
    } else if (turn && fileName !== `${pad(turn.turn)}-${turn.participant}.md`) {
      problems.push({ rule: 'turn-order', message: `the file holds turn ${turn.turn} by ${turn.participant}`, file });
    }
    problems.push(...own);
    if (turn) turns.push(turn);
    last = number;
  }
  return { name, turns, last, problems };
}
