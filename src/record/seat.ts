// A seat is a repository of its own, in which one agent plays, or in which checks run.

import { loadJson } from '../base/files.js';
import type { Repo } from '../git/repo.js';
import type { State } from '../protocol/state.js';
import { ownPath } from './layout.js';

/** What a seat knows of itself. */
export interface SeatLabel {
  /** From 1 for approvers, and 0 for the checks. A writer's has none. */
  number?: number;
  /** All the person's work trees. The first is the one that it stands in for. */
  origins: string[];
  /** The branch, by its full name, and the commit that it was given. */
  branch: string;
  head: string;
  participant?: string;
  /** It holds somebody else's code. */
  untrusted?: boolean;
  /** Its programs run in the sandbox, whatever the config says. */
  sandbox?: boolean;
}

export const readSeatLabel = (repo: Repo): SeatLabel | undefined => loadJson<SeatLabel>(ownPath(repo, 'seat.json'));

/** The state as an approver in a seat sees it: it is their turn, whichever approver of the round the last turn names. */
export function seatedState(state: State, participant: string): State {
  const [dispute, ...others] = state.open;
  const last = dispute?.turns.at(-1);
  if (!dispute || !last) return state;
  return { ...state, open: [{ ...dispute, turns: dispute.turns.with(-1, { ...last, next: participant }) }, ...others] };
}
