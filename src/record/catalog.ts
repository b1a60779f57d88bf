// The three places in which a dispute is kept: a folder of the branch, a review's ref, and a landed record's ref.

import { folderOf, inDispute } from '../base/paths.js';
import { listChanges } from '../git/changes.js';
import { type Commit, entryAt, findCommit, isTree } from '../git/objects.js';
import { listRefs, revList, shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { addedTurns } from '../protocol/judge.js';
import {
  type FolderHistory,
  findTurnCommits,
  lastDispute,
  listPlayed,
  readTurnCommits,
  type TurnCommit,
} from './history.js';
import { REFS } from './layout.js';
import { type JudgedDispute, readOutcome } from './outcome.js';
import { findWholeRecord, type Landed, listLanded, namedRecords } from './records.js';
import { type Folder, foldersAt } from './state.js';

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
