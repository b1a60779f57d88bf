// The three places in which a dispute is kept: a folder of the branch, a review's ref, and a landed record's ref.

import { mapInBatches } from '../base/async.js';
import { Failure, type Problem } from '../base/messages.js';
import { folderOf, inDispute, isRecord } from '../base/paths.js';
import { firstParentOf, isShallow, listRefs, localBranches, type Range, revList, shortName } from '../git/refs.js';
import { type Commit, findCommit, type Repo } from '../git/repo.js';
import { entryAt, isTree, listChanges } from '../git/trees.js';
import { addedTurns } from '../protocol/judge.js';
import { decideOutcome, findFaultsInFiles, type Outcome } from '../protocol/next.js';
import { parseSeal, trailers } from '../protocol/seal.js';
import { type Dispute, isUsers } from '../protocol/state.js';
import { type SealedDispute, type Stats, sumUp } from '../protocol/stats.js';
import type { FolderHistory, TurnCommit } from './history.js';
import { findTurnCommits, lastDispute, listPlayed, ownCommits, readTurnCommits } from './history.js';
import { REFS } from './layout.js';
import { findWholeRecord, type Landed, listLanded, namedRecords } from './records.js';
import { type Replayed, replay } from './replay.js';
import { configAt, type Folder, foldersAt, readDispute, standingOfFolder } from './state.js';

// The one place that says how a dispute ended, for every command.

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

/** Every review in the clone, or for a range those of the branches that end in it. */
function listReviewed(repo: Repo, { from, to }: Range): string[] {
  const reviewed = listKeptNames(repo, 'reviews');
  if (!from || reviewed.length === 0) return reviewed;
  const inRange = new Set([to.id, ...revList(repo, to.id, `^${from.id}`)]);
  const branches = localBranches(repo).flatMap(({ ref, id }) => (inRange.has(id) ? shortName(ref) : []));
  return reviewed.filter((branch) => branches.includes(branch));
}

async function readSealed(repo: Repo, kept: KeptDispute): Promise<SealedDispute> {
  const [{ turns }, turnCommits] = await Promise.all([readDispute(repo, kept.folder), findKeptCommits(repo, kept)]);
  return {
    turns,
    seals: new Map([...ownCommits(turnCommits)].map(([turn, { message }]) => [turn, parseSeal(message)])),
  };
}

/** Sums up the disputes that were played, reviewed or landed in a range. It replays no rule. */
export async function readStats(repo: Repo, range: Range): Promise<{ stats: Stats; missing: Landed[] }> {
  const { disputes, missing } = await readCatalog(repo, range.to, listReviewed(repo, range), range.from);
  const sealed = await mapInBatches(disputes, 64, (kept) => readSealed(repo, kept));
  return { stats: sumUp(sealed.filter(({ turns }) => turns[0]?.turn === 0)), missing };
}

export interface KeptDispute {
  kept: 'branch' | 'review' | 'record';
  folder: Folder;
  /** The commit whose tree has the folder. */
  head: Commit;
  /** When it was last played, or landed. */
  date?: Date;
  /** For a record, the commit that names it. */
  landed?: Commit;
  /** Its history, where that is read already. */
  played?: FolderHistory;
}

interface Catalog {
  /** The latest first. */
  disputes: KeptDispute[];
  /** The records that commits name and this clone lacks. */
  missing: Landed[];
}

async function keptAt(
  repo: Repo,
  head: Commit,
  name: string,
  kept: KeptDispute['kept'],
): Promise<KeptDispute | undefined> {
  const entry = await entryAt(repo, head.tree, folderOf(name));
  return isTree(entry) ? { kept, folder: { name, id: entry.id }, head, date: head.date } : undefined;
}

export async function findKeptRecord(repo: Repo, name: string, landed?: Commit): Promise<KeptDispute | undefined> {
  const tip = await findWholeRecord(repo, name);
  const kept = tip && (await keptAt(repo, tip, name, 'record'));
  return kept && landed ? { ...kept, landed, date: landed.date } : kept;
}

/**
 * Without a branch, the review of a detached HEAD.
 * A review's tree may have other disputes too. Its own is the one that its last commit plays in.
 */
export async function findKeptReview(repo: Repo, branch = 'HEAD'): Promise<KeptDispute | undefined> {
  const tip = await findCommit(repo, `${REFS.reviews}/${shortName(branch)}`);
  if (!tip) return undefined;
  const parents = await Promise.all(tip.parents.map((parent) => findCommit(repo, parent)));
  const trees = parents.flatMap((parent) => parent?.tree ?? []);
  const [file = ''] = addedTurns(await listChanges(repo, tip.tree, trees));
  const name = inDispute(file)?.dispute;
  return name ? keptAt(repo, tip, name, 'review') : undefined;
}

/** The names under one of disput's prefixes: the branches that have a review, or the disputes that have a record. */
export const listKeptNames = (repo: Repo, kind: 'reviews' | 'records'): string[] =>
  [...listRefs(repo, REFS[kind]).keys()].map((ref) => ref.slice(REFS[kind].length + 1));

/** Puts each review before the disputes that are no later than it, unless it is among them as a record. */
function withReviews(disputes: KeptDispute[], reviews: (KeptDispute | undefined)[]): KeptDispute[] {
  const all = [...disputes];
  for (const review of reviews) {
    if (!review || all.some(({ folder }) => folder.name === review.folder.name)) continue;
    const at = all.findIndex(({ date }) => !date || date <= review.head.date);
    all.splice(at < 0 ? all.length : at, 0, review);
  }
  return all;
}

/** Commits that begin inside a dispute have only a part of its history. */
const ifWhole = (played: FolderHistory | undefined) =>
  played && [...played.brought.values()].some((turns) => turns.includes(0)) ? played : undefined;

function withHistories(repo: Repo, head: Commit, records: KeptDispute[]): KeptDispute[] {
  if (records.length === 0) return [];
  const history = listPlayed(repo, [...records.map((record) => record.head.id), `^${head.id}`]);
  // Another record may have a folder of the same name.
  const isOwn = ({ folder, head: tip }: KeptDispute) => history.get(folder.name)?.commit === tip.id;
  return records.map((kept) => (isOwn(kept) ? { ...kept, played: ifWhole(history.get(kept.folder.name)) } : kept));
}

/** The disputes of the history of `head`, or those played or landed since `from`, and the reviews of `branches`. */
export async function readCatalog(repo: Repo, head: Commit, branches: string[], from?: Commit): Promise<Catalog> {
  const revisions = [head.id, ...(from ? [`^${from.id}`] : [])];
  const folders = await foldersAt(repo, head.tree);
  const history = folders.length ? listPlayed(repo, revisions) : new Map<string, FolderHistory>();
  const inTree = new Map(folders.map((folder) => [folder.name, folder]));
  const names = [...new Set([...history.keys(), ...(from ? [] : inTree.keys())])];
  const disputes = names.flatMap((name): KeptDispute | [] => {
    const [folder, played] = [inTree.get(name), history.get(name)];
    return folder ? { kept: 'branch', folder, head, date: played?.date, played: ifWhole(played) } : [];
  });

  const seen = new Set(inTree.keys());
  const landings = (await listLanded(repo, revisions)).filter(({ dispute }) => !seen.has(dispute) && seen.add(dispute));
  const found = await Promise.all(landings.map(({ dispute, commit }) => findKeptRecord(repo, dispute, commit)));
  const records = found.flatMap((kept) => kept ?? []);
  const all = [...disputes, ...withHistories(repo, head, records)];
  if (disputes.length && landings.length) {
    const ranks = new Map(revList(repo, '--date-order', ...revisions).map((id, rank) => [id, rank]));
    const rank = ({ landed, folder }: KeptDispute) =>
      ranks.get(landed?.id ?? history.get(folder.name)?.commit ?? '') ?? -1;
    all.sort((a, b) => rank(b) - rank(a));
  }
  const reviews = await Promise.all(branches.map((branch) => findKeptReview(repo, branch)));
  return { disputes: withReviews(all, reviews), missing: landings.filter((_, index) => !found[index]) };
}

/** The dispute that was last played or landed in the history of `head`. Without `search`, only `head` itself counts as landed. */
export async function findLatest(
  repo: Repo,
  head: Commit,
  search = true,
): Promise<{ latest?: KeptDispute; missing?: Landed }> {
  const last = await lastDispute(repo, head.id);
  const [landing] = search
    ? await listLanded(repo, [head.id, ...(last ? [`^${last.commit}`] : [])])
    : namedRecords(head.message)
        .reverse()
        .map((dispute) => ({ commit: head, dispute }));
  if (!landing) return { latest: last && { kept: 'branch', folder: last, head, date: last.date } };
  const latest = await findKeptRecord(repo, landing.dispute, landing.commit);
  return latest ? { latest } : { missing: landing };
}

export const findKeptCommits = (repo: Repo, { head, folder, played }: KeptDispute): Promise<TurnCommit[]> =>
  played ? readTurnCommits(repo, played) : findTurnCommits(repo, head.id, folder.name);

export async function judgeKept(repo: Repo, kept: KeptDispute, turnCommits?: TurnCommit[]): Promise<JudgedDispute> {
  const known = turnCommits ?? (kept.played && (await readTurnCommits(repo, kept.played)));
  return readOutcome(repo, kept.head, kept.folder, { review: kept.kept !== 'branch', turnCommits: known });
}
