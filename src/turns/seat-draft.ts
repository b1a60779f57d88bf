// An approver's turn in a seat stays a draft: the runner commits it with the rest of the round.

import { writeWhole } from '../base/files.js';
import { Refusal } from '../base/problem.js';
import { treeWith } from '../git/commit.js';
import { findCommit } from '../git/objects.js';
import { currentBranch } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { editTree } from '../git/snapshot.js';
import { indexTree } from '../git/work-tree.js';
import { judge } from '../protocol/judge.js';
import type { Trial } from '../protocol/rules/trials.js';
import type { DueTurn } from '../record/branch-state.js';
import { readBranchState, requireDueTurn } from '../record/branch-state.js';
import { ownPath } from '../record/layout.js';
import { putRef, returnTo } from '../record/ref-values.js';
import type { SeatLabel } from '../record/seat.js';
import { readStep } from '../record/step.js';
import type { Turn } from '../schema/types.js';
import type { TrialOptions } from '../seat/trials.js';
import { runTrials } from '../seat/trials.js';
import { prepareTurn } from './finish.js';

export interface SeatDraft {
  due: DueTurn;
  turn: Turn;
  /** What its commit would hold. */
  tree: string;
  trials: Trial[];
}

/** Judges the draft in a seat as if it were committed now. A commit that the agent made there becomes a draft again. */
export async function judgeSeatDraft(seat: Repo, { head, branch }: SeatLabel): Promise<SeatDraft> {
  if ((await findCommit(seat, 'HEAD'))?.id !== head || currentBranch(seat) !== branch) {
    putRef(seat, branch, head);
    returnTo(seat, branch);
  }
  const due = requireDueTurn(await readBranchState(seat));
  const plan = await prepareTurn(seat, due);
  const staged = treeWith(seat, indexTree(seat), plan.add ?? []);
  const written = Object.fromEntries(Object.entries(plan.write).map(([file, bytes]) => [file, { bytes }]));
  const step = await readStep(seat, { tree: await editTree(seat, staged, written), parents: [head] });
  const { problems, turn, trials } = judge({ ...step, before: due.state });
  if (problems.length || !turn) throw new Refusal(problems);
  // Without the backlog's tick, which belongs to whichever turn of the round says DONE.
  const tree = await editTree(seat, staged, { [due.file]: written[due.file] });
  return { due, turn, tree, trials: trials.filter((trial) => trial.rule === 'proof' && trial.when === 'raised') };
}

export const finishedFile = (seat: Repo): string => ownPath(seat, 'finished');

/** What `disput turn --finish` does in a seat. */
export async function handInDraft(seat: Repo, label: SeatLabel, trying: TrialOptions): Promise<void> {
  const { due, tree, trials } = await judgeSeatDraft(seat, label);
  const problems = await runTrials(seat, due.config, trials, { ...trying, tree });
  if (problems.length) throw new Refusal(problems);
  writeWhole(finishedFile(seat), '');
}
