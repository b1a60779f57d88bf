// The one loop of `run` and `review`.

import type { Commit } from '../git/objects.js';
import type { BranchState, DueTurn } from '../record/branch-state.js';
import { requireDueTurn } from '../record/branch-state.js';
import { noteHome } from '../seat/tamper.js';
import { playQueuedDecision } from './queued-decisions.js';
import { synchronize } from './relay/sync.js';
import { listPlayersAhead, playRound } from './round.js';
import type { Run } from './run.js';
import { changeState, forgetTurn, readState } from './state.js';
import type { Target } from './target.js';
import { readOpenAt } from './target.js';

/** Hands the turn on until the dispute is done, or waits for somebody whom this run does not start. Gives the last commit. */
export async function playOn(run: Run, target: Target, first: DueTurn): Promise<Commit> {
  const { repo } = run;
  let { head } = first;
  // A kill may have come between a turn's commit and the note of it.
  for (const { participant, after } of Object.values(readState(repo, target.ref).drafts))
    if (first.ledger.turns.some((turn) => turn.participant === participant && turn.turn > after))
      forgetTurn(repo, target.ref, participant);
  // During a review the person goes on as they like, with git's config too.
  const home = target.isReview ? undefined : noteHome(repo);
  if (home) changeState(repo, target.ref, (state) => Object.assign(state, { home }));
  try {
    for (let state: BranchState | undefined = first; state?.problems.length === 0; ) {
      const due = requireDueTurn(state);
      const decided = !target.isReview && (await playQueuedDecision(run, target, due));
      if (!decided && listPlayersAhead(run, due).length === 0) break;
      head = decided || (await playRound(run, target, due, home));
      if (run.sync) head = (await synchronize(run, target.ref)) ?? head;
      state = await readOpenAt(repo, target, head);
    }
    return head;
  } finally {
    if (home) changeState(repo, target.ref, (state) => delete state.home);
  }
}
