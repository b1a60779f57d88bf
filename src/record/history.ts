import { folderOf, inDispute, TURNS, turnNumber } from '../base/paths.js';
import { firstParentOf } from '../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit, records, tryGit } from '../git/repo.js';
import { entryAt, isTree, readTree } from '../git/trees.js';
import { turnNames } from '../protocol/state.js';
import type { Turn } from '../schema/types.js';
import { type Folder, foldersAt, standingOfFolder, stateAt } from './state.js';

/** A fixed identity and date give the same id each time, whatever git is configured with. */
const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'disput'],
    [`GIT_${who}_EMAIL`, 'disput@invalid'],
    [`GIT_${who}_DATE`, '@0 +0000'],
  ]),
);

/**
 * The commit from which a diff shows what a dispute did after `turn`: `start`, with the work that later turns merged in.
 * It is on no branch. `commits` are the turns' commits, by number. Undefined where the clone lacks the start.
 */
export function findBaseline(repo: Repo, commits: Map<number, Commit>, turn: number, start = commits.get(turn)?.id) {
  if (!start) return undefined;
  const later = [...commits].filter(([number]) => number > turn).sort(([a], [b]) => a - b);
  return later
    .flatMap(([, { parents }]) => parents.slice(1))
    .reduce((baseline, merged) => {
      // It exits 1 on a conflict and still gives a tree, so the diff shows how the conflict was resolved.
      const [tree] = tryGit(repo, ['merge-tree', '--write-tree', baseline, merged]).stdout.split('\n');
      if (!tree) return baseline;
      const args = ['commit-tree', '--no-gpg-sign', '-p', baseline, '-p', merged, '-m', 'A baseline', tree];
      return git(repo, args, { env: NOBODY });
    }, start);
}

/** The commit from which the whole diff of the dispute that `opening` began starts. */
export function findDiffStart(repo: Repo, commits: Map<number, Commit>, opening: Turn | undefined) {
  // The author of a review may have rebased onto anything, so only the latest merge base counts.
  const merges = [...commits].filter(([, { parents }]) => parents.length > 1).sort(([a], [b]) => a - b);
  return (opening?.author && merges.at(-1)?.[1].parents[1]) || findBaseline(repo, commits, 0, opening?.base);
}

/** The commit that the diff of the dispute that is open at `head` starts from. */
export async function findDiffBase(repo: Repo, head: string): Promise<string | undefined> {
  const [dispute] = (await stateAt(repo, (await findCommit(repo, head))?.tree)).open;
  if (!dispute) return undefined;
  // While a dispute is open, each first parent is a turn.
  const commits: Commit[] = [];
  for (let commit = await findCommit(repo, head); commit; commit = await firstParentOf(repo, commit.id))
    if (commits.unshift(commit) > dispute.last) break;
  return findDiffStart(repo, new Map(commits.entries()), dispute.turns[0]);
}

/** A commit, and the numbers of the turns that it brought: several after a squash, or where a shallow clone begins. */
export interface TurnCommit {
  commit: Commit;
  turns: number[];
}

/** The commits that brought a dispute's turns into `head`, newest first. */
export async function findTurnCommits(repo: Repo, head: string, dispute: string): Promise<TurnCommit[]> {
  const turnsAt = async (commit: Commit | undefined) => {
    const entry = await entryAt(repo, commit?.tree, folderOf(dispute));
    return isTree(entry) ? turnNames((await readTree(repo, entry.id)).keys()) : [];
  };
  const turnCommits: TurnCommit[] = [];
  const unplaced = new Set(await turnsAt(await readCommit(repo, head)));
  const visit = async (commit: Commit) => {
    const parents = await Promise.all(commit.parents.map((parent) => findCommit(repo, parent)));
    const inherited = new Set((await Promise.all(parents.map(turnsAt))).flat());
    const added = (await turnsAt(commit)).filter((name) => !inherited.has(name) && unplaced.delete(name));
    if (added.length) turnCommits.push({ commit, turns: added.map((name) => turnNumber(name) as number) });
    return added.length > 0;
  };

  // While a dispute is open each first parent is a turn, so git searches only for one that lies further back.
  let commit = await findCommit(repo, head);
  while (commit && unplaced.size && (await visit(commit))) commit = await firstParentOf(repo, commit.id);
  if (commit && unplaced.size) {
    for (const id of records(git(repo, ['--literal-pathspecs', 'rev-list', commit.id, '--', folderOf(dispute)]))) {
      await visit(await readCommit(repo, id));
    }
  }
  return turnCommits;
}

/** Each turn's own commit, by turn number. A turn that was squashed, or lies beyond a shallow clone, has none. */
export function ownCommits(turnCommits: TurnCommit[]): Map<number, Commit> {
  const own = turnCommits.filter(({ turns }) => turns.length === 1);
  return new Map(own.reverse().map(({ commit, turns }) => [turns[0] as number, commit]));
}

export const commitsByTurn = async (repo: Repo, head: string, dispute: string): Promise<Map<number, Commit>> =>
  ownCommits(await findTurnCommits(repo, head, dispute));

/** What the commits of a history did to one folder of .disput/turns/. */
export interface FolderHistory {
  /** The latest commit that changed it, and that commit's date. */
  commit: string;
  date: Date;
  /** The numbers of the turns that each commit brought, newest first. */
  brought: Map<string, number[]>;
}

/**
 * The folders that the commits of `revisions` changed, the last played first, within the latest `commits` that changed
 * one. One run of git serves them all.
 */
export function listPlayed(repo: Repo, revisions: string[], commits = -1): Map<string, FolderHistory> {
  const shape = ['--format=%H %ct', '--name-status', '-z', '--root', '--diff-merges=combined', '--no-renames'];
  const args = ['-c', 'log.follow=false', 'log', '--no-show-signature', ...shape, `--max-count=${commits}`];
  const log: { commit: string; date: Date; files: { path: string; added: boolean }[] }[] = [];
  const output = git(repo, [...args, '--stdin', '--', TURNS], { input: `${revisions.join('\n')}\n` });
  let status = '';
  // With -z, a commit's first field still follows a line end. A merge has a letter for each parent.
  for (const field of records(output, '\0')) {
    const [, commit, seconds] = /^\s*([0-9a-f]{40,}) (\d+)$/.exec(field) ?? [];
    if (commit) log.push({ commit, date: new Date(Number(seconds) * 1000), files: [] });
    else if (field.startsWith(TURNS)) log.at(-1)?.files.push({ path: field, added: /^\s*A+$/.test(status) });
    else status = field;
  }
  const played = new Map<string, FolderHistory>();
  const placed = new Set<string>();
  for (const { commit, date, files } of log) {
    // Within one commit only the names tell, and `start` begins them with the day.
    for (const { path, added } of files.reverse()) {
      const { dispute, name = '' } = inDispute(path) ?? {};
      if (!dispute) continue;
      if (!played.has(dispute)) played.set(dispute, { commit, date, brought: new Map() });
      const { brought } = played.get(dispute) as FolderHistory;
      const turn = turnNumber(name);
      if (!added || turn === undefined || placed.has(path)) continue;
      placed.add(path);
      brought.set(commit, [turn, ...(brought.get(commit) ?? [])]);
    }
  }
  return played;
}

/** What `findTurnCommits` gives, without a search of its own. */
export const readTurnCommits = (repo: Repo, { brought }: FolderHistory): Promise<TurnCommit[]> =>
  Promise.all([...brought].map(async ([id, turns]) => ({ commit: await readCommit(repo, id), turns })));

/** The dispute in `head` that was played last. A folder without turn 0 is not one. */
export async function lastDispute(
  repo: Repo,
  head: string,
): Promise<(Folder & Omit<FolderHistory, 'brought'>) | undefined> {
  const { id, tree } = await readCommit(repo, head);
  const folders = new Map((await foldersAt(repo, tree)).map((folder) => [folder.name, folder]));
  // The latest commit nearly always tells; after a merge or a revert, git looks further.
  for (const commits of folders.size ? [1, 16, undefined] : []) {
    for (const [name, { commit, date }] of listPlayed(repo, [id], commits)) {
      const folder = folders.get(name);
      if (folder && (await standingOfFolder(repo, folder)) !== 'orphan') return { ...folder, commit, date };
    }
  }
  return undefined;
}
