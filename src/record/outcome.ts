// The one place that says how a dispute ended, for every command.

import { Failure } from '../base/errors.js';
import { folderOf, isRecord } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { listChanges } from '../git/changes.js';
import { type Commit, entryAt } from '../git/objects.js';
import { isShallow } from '../git/range.js';
import type { Repo } from '../git/repo.js';
import { firstParentOf } from '../git/tracking.js';
import { decideOutcome, findFaultsInFiles, type Outcome } from '../protocol/outcome.js';
import { trailers } from '../protocol/rules/trailers.js';
import type { Dispute } from '../protocol/state.js';
import { isUsers } from '../protocol/step.js';
import { findTurnCommits, type TurnCommit } from './history.js';
import { type Replayed, replay } from './replay.js';
import { configAt, type Folder, readDispute, standingOfFolder } from './state.js';

export interface JudgedDispute {
  dispute: Dispute;
  outcome: Outcome;
  /** What is wrong with the files, or else why a participant's DONE is no approval. */
  problems: Problem[];
}

interface OutcomeOptions {
  /** True for a review or a landed record, where turn 0 may name an author. */
  review?: boolean;
  /** Saves the search for them. */
  turnCommits?: TurnCommit[];
}

/** Undefined where a shallow clone lacks what judging the commit needs. */
async function replayIfPossible(repo: Repo, commit: Commit, review?: boolean): Promise<Replayed | undefined> {
  try {
    return await replay(repo, commit, { review });
  } catch (error) {
    if (error instanceof Failure && isShallow(repo)) return undefined;
    throw error;
  }
}

/** Judges the dispute's commits from its last back to turn 0. The files speak for those that the clone does not have. */
async function findFaults(repo: Repo, dispute: Dispute, last: Commit, review?: boolean): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (let commit: Commit | undefined = last; commit; ) {
    const judged = await replayIfPossible(repo, commit, review);
    if (!judged) break;
    if (commit === last && judged.dispute === undefined) {
      return [...findFaultsInFiles(dispute, (await configAt(repo, last.tree))?.value)];
    }
    problems.unshift(...judged.problems);
    if (judged.opens) return problems;
    if (judged.dispute === undefined) {
      const message = 'its first turns came in one commit, and it was played on from there';
      return [...problems, { rule: 'turn-file', message, file: folderOf(dispute.name), commit: commit.id }];
    }
    commit = await firstParentOf(repo, commit.id);
  }
  if (problems.length) return problems;
  // Where the clone ends after the last turn, `last` is a later commit, and its config may have another cast.
  const final = dispute.turns.at(-1);
  const isFinal = final && [...trailers(final, last.message)].length === 0;
  return [...findFaultsInFiles(dispute, isFinal ? (await configAt(repo, last.tree))?.value : undefined)];
}

/** A record only grows, and after its last turn not even that. */
async function findLaterEdit(repo: Repo, { name, id }: Folder, last: Commit): Promise<Problem[]> {
  const file = folderOf(name);
  const ended = await entryAt(repo, last.tree, file);
  const changes = ended ? await listChanges(repo, id, [ended.id]) : [];
  return changes
    .map(({ path }) => `${file}/${path}`)
    .filter(isRecord)
    .map((file) => ({ rule: 'append-only', message: 'it was changed after the last turn', file }));
}

/** The outcome of the dispute in `folder`, which is in the tree of `head`. */
export async function readOutcome(
  repo: Repo,
  head: Commit,
  folder: Folder,
  { review, turnCommits }: OutcomeOptions = {},
): Promise<JudgedDispute> {
  const dispute = await readDispute(repo, folder);
  const standing = await standingOfFolder(repo, folder);
  const final = dispute.turns.at(-1);
  let { problems } = dispute;
  if (standing === 'open') return { dispute, outcome: 'open', problems };
  if (standing === 'orphan' || final?.turn !== dispute.last) return { dispute, outcome: 'broken', problems };
  if (!isUsers(final) && problems.length === 0) {
    const found = turnCommits ?? (await findTurnCommits(repo, head.id, folder.name));
    const last = found.find(({ turns }) => turns.includes(final.turn))?.commit ?? head;
    problems = [...(await findFaults(repo, dispute, last, review)), ...(await findLaterEdit(repo, folder, last))];
  }
  return { dispute, outcome: decideOutcome(final, problems.length === 0), problems };
}
