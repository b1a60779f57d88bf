import { BACKLOG } from '../base/paths.js';
import { plain, shortId } from '../base/text.js';
import { entryAt } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { answersOwed, lastTurnOf, type Objection, rulingsOwed } from '../protocol/ledger.js';
import { roleOf } from '../protocol/roles.js';
import type { Trial, TrialResult } from '../protocol/rules/trials.js';
import { proofTrial } from '../protocol/rules/trials.js';
import { findBaseline, findDiffStart } from '../record/baseline.js';
import { type BranchState, type DueTurn, requireDueTurn } from '../record/branch-state.js';
import type { Flag } from '../record/flags/index.js';
import { findFlags } from '../record/flags/index.js';
import { commitsByTurn } from '../record/history.js';
import { runTrial } from '../seat/trial.js';
import type { TrialOptions } from '../seat/trials.js';
import type { View } from '../turns/view.js';
import { makeView } from '../turns/view.js';
import { type Facts, participantsBrief, usersBrief } from './text.js';

export interface Briefing {
  /** Why the last attempt did not count. */
  feedback?: string;
  /** False where the agent cannot commit, and the runner does it. */
  commits?: boolean;
  /** How the proofs run. */
  trials?: TrialOptions;
  /** Gives a proof's result in place of running it. */
  tryProof?: (trial: Trial) => Promise<TrialResult>;
  /** True in a seat, where the runner commits the draft and may renumber it. */
  seat?: boolean;
  /** The ignored files that writers' turns created among the sources. */
  ignored?: string[];
  /** Further facts from the runner, such as a check that fails. */
  notes?: string[];
}

/** The commands that show what is under review, and for an approver the flags of those diffs. */
async function readChanges(repo: Repo, due: DueTurn, { seen }: View): Promise<Pick<Facts, 'diffs' | 'flags'>> {
  const { head, dispute, config, next } = due;
  const commits = await commitsByTurn(repo, head.id, dispute.name);
  const own = lastTurnOf(seen, next);
  const whole = findDiffStart(repo, commits, seen.turns[0]);
  const since = own ? findBaseline(repo, commits, own.turn) : whole;
  const diffFrom = (start: string | undefined) => start && `git diff ${shortId(start)} HEAD -- . ':!.disput'`;

  // The round's other turns may have added to the backlog.
  const ends = [commits.get(own?.turn ?? 0), seen === due.ledger ? head : commits.get(seen.turns.at(-1)?.turn ?? 0)];
  const [was, now] = await Promise.all(ends.map((commit) => entryAt(repo, commit?.tree, BACKLOG)));
  const range = ends.map((commit) => commit && (commit === head ? 'HEAD' : shortId(commit.id)));
  const backlog = range.every(Boolean) && was?.id !== now?.id ? `git diff ${range.join(' ')} -- ${BACKLOG}` : undefined;

  // A test that the dispute added and then weakened shows only in the shorter diff.
  const flags: Flag[] = [];
  for (const start of roleOf(config, next)?.approves ? new Set([whole, since]) : []) {
    const isNew = ({ path, kind }: Flag) => !flags.some((flag) => flag.path === path && flag.kind === kind);
    flags.push(...((await findFlags(repo, start, head)) ?? []).filter(isNew));
  }
  return { diffs: { whole: diffFrom(whole), since: diffFrom(since), backlog }, flags };
}

/** The prompt for whoever is next. It runs the proofs of what the turn owes, fenced, to show their output. */
export async function makeBrief(repo: Repo, branchState: BranchState, briefing: Briefing = {}): Promise<string> {
  const due = requireDueTurn(branchState);
  const { player, config, dispute } = due;
  if (!player) return plain(usersBrief(due));
  const view = makeView(due);
  const owed: Objection[] = [...answersOwed(view.seen, player.name), ...rulingsOwed(view.seen, player.name)];
  const { tryProof = (trial) => runTrial(repo, config, trial, briefing.trials ?? {}) } = briefing;
  const results: Facts['results'] = new Map();
  for (const objection of owed.filter(({ proof }) => proof)) {
    results.set(objection.id, await tryProof(proofTrial(dispute.name, objection, 'later')));
  }
  return plain(
    participantsBrief(due, player, { ...briefing, ...view, owed, results, ...(await readChanges(repo, due, view)) }),
  );
}
