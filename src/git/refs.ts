import fs from 'node:fs';
import path from 'node:path';
import { Failure, shortId } from '../base/messages.js';
import { type Commit, findCommit, type GitPlace, git, type Repo, readCommit, records, tryGit } from './repo.js';

// Where commits are held: on other branches, upstream, on remotes.

/** The first-parent chain of `tip`, oldest first, as far as none of `known` (revisions, `--branches`...) holds it. */
export async function firstParents(repo: Repo, tip: string, known: string[]): Promise<string[]> {
  const ids = revList(repo, '--first-parent', tip, '--not', ...known);
  // A line in .git/shallow stops git's walk, even at a commit whose parent is there.
  const mayBeCut = process.env.GIT_SHALLOW_FILE || fs.existsSync(path.join(repo.commonDir, 'shallow'));
  const parent = mayBeCut && ids[0] && (await firstParentOf(repo, ids[0]));
  return parent ? [...(await firstParents(repo, parent.id, known)), ...ids] : ids;
}

/** Undefined for a root commit, and at the edge of a shallow clone. */
export async function firstParentOf(repo: Repo, commit: string): Promise<Commit | undefined> {
  const [parent] = (await readCommit(repo, commit)).parents;
  return parent ? findCommit(repo, parent) : undefined;
}

/** The refs under some prefixes that hold a commit. A symbolic ref holds nothing itself. */
export const findHolders = (repo: Repo, commit: string, prefixes: string[]): string[] =>
  queryRefs(repo, ['symref', 'refname'], '--contains', commit, ...prefixes).flatMap(([target, ref = '']) =>
    target ? [] : ref,
  );

/** The commit at a branch's upstream, if it has one. */
export const upstreamOf = (repo: Repo, branch: string): string | undefined =>
  resolveId(repo, `${branch.replace('refs/heads/', '')}@{upstream}`);

/** The default branch as this clone knows it: its own, then the remotes'. */
export function listDefaultBranches(repo: Repo): string[] {
  const local = defaultBranch(repo);
  const names = local ? [shortName(local)] : ['main', 'master'];
  return [...listRefs(repo, ...names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`])).keys()];
}

/** The default branch that has a commit of `branch`, unless `branch` is the default one. */
export function findMergedInto(repo: Repo, branch: string, commit: string): string | undefined {
  const defaults = listDefaultBranches(repo);
  return defaults.length && !defaults.includes(branch) ? findHolders(repo, commit, defaults)[0] : undefined;
}

interface ReflogEntry {
  /** The commit that the ref was moved to. */
  id: string;
  date: Date;
  /** Such as `branch: Created from HEAD`. Git does not translate it. */
  reason: string;
}

/** The newest first. Empty where git keeps none. */
export function readReflog(repo: Repo, ref: string): ReflogEntry[] {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs', ref, '--'];
  return records(tryGit(repo, args).stdout).map((line) => {
    const [, id = '', seconds, reason = ''] = /^(\S+) \S*@\{(\d+)\} (.*)/.exec(line) ?? [];
    return { id, date: new Date(Number(seconds) * 1000), reason };
  });
}

/** Whether a branch is no longer at `head`. While its own file says that it is, no git is started, so it may be asked often. */
export function hasMoved(repo: Repo, branch: string, head: string): boolean {
  const file = path.join(repo.commonDir, branch);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === `${head}\n`) return false;
  return resolveId(repo, branch) !== head;
}

export interface Range {
  /** Absent for a range that begins at the root. */
  from?: Commit;
  to: Commit;
}

const DEEPEN = 'fetch the history with `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`';

export const isShallow = (repo: Repo): boolean => git(repo, ['rev-parse', '--is-shallow-repository']) === 'true';

export const tooShallow = (lacking: string): Failure =>
  new Failure(`this clone is too shallow: it lacks ${lacking}`, DEEPEN);

async function endOf(repo: Repo, name: string): Promise<Commit> {
  const commit = await findCommit(repo, name);
  if (commit) return commit;
  if (isShallow(repo)) throw tooShallow(`"${name}", if that is a commit`);
  throw new Failure(`"${name}" is not a commit in this clone`, 'check the name, or fetch it');
}

/** Reads `A..B`. An empty A is refused: it is what an unset variable leaves, and git would take it for HEAD. */
export async function readRange(repo: Repo, text: string): Promise<Range> {
  const [from, to, ...rest] = text.split('..');
  if (!from || to === undefined || to.startsWith('.') || rest.length) {
    throw new Failure(`"${text}" is not a range`, 'write two commits with two dots between them: --range main..HEAD');
  }
  // Git's hooks name a branch that does not exist yet by an id of zeros.
  const fromRoot = /^(0{40}|0{64})$/.test(from);
  return { from: fromRoot ? undefined : await endOf(repo, from), to: await endOf(repo, to || 'HEAD') };
}

export async function parentOf(repo: Repo, { id, parents: [first] }: Commit): Promise<Commit | undefined> {
  const parent = first === undefined ? undefined : await findCommit(repo, first);
  if (first && !parent) throw tooShallow(`the parent of ${shortId(id)}`);
  return parent;
}

/** `rev-list` stops without a word where a shallow clone ends, on either side of the range. */
async function requireWhole(repo: Repo, { from }: Range, commits: Commit[]): Promise<void> {
  const listed = new Set(commits.map(({ id }) => id));
  for (const { id, parents } of commits) {
    const lost = parents.some((parent) => !listed.has(parent) && !(from && isAncestor(repo, parent, from.id)));
    if (lost) throw tooShallow(`the history before ${shortId(id)}`);
  }
  if (!from || commits.every(({ parents }) => parents.length)) return;
  for (const id of revList(repo, '--max-parents=0', from.id)) {
    if ((await endOf(repo, id)).parents.length) throw tooShallow(`the history before ${shortId(id)}`);
  }
}

/** The commits that `to` has and `from` has not, parents first. */
export async function commitsIn(repo: Repo, range: Range): Promise<Commit[]> {
  const ids = revList(repo, '--topo-order', range.to.id, ...(range.from ? [`^${range.from.id}`] : []));
  const commits = await Promise.all(ids.map((id) => endOf(repo, id)));
  if (isShallow(repo)) await requireWhole(repo, range, commits);
  return commits;
}

/** The full name of the checked-out branch, or undefined on a detached HEAD. */
export const currentBranch = (repo: Repo): string | undefined =>
  tryGit(repo, ['symbolic-ref', '-q', 'HEAD']).stdout.trim() || undefined;

/** The id that a revision names, if it names one. */
export const resolveId = (place: GitPlace, revision: string): string | undefined =>
  tryGit(place, ['rev-parse', '-q', '--verify', '--end-of-options', revision]).stdout.trim() || undefined;

export const shortName = (ref: string): string => ref.replace(/^refs\/(heads|remotes|tags)\//, '');

export const isAncestor = (repo: Repo, ancestor: string, descendant: string): boolean =>
  tryGit(repo, ['merge-base', '--is-ancestor', '--end-of-options', ancestor, descendant]).code === 0;

export const mergeBase = (repo: Repo, a: string, b: string): string | undefined =>
  tryGit(repo, ['merge-base', '--end-of-options', a, b]).stdout.trim() || undefined;

/** For each ref that `git for-each-ref` lists, the values of these fields. */
export function queryRefs(place: GitPlace, fields: string[], ...args: string[]): string[][] {
  const format = `--format=${fields.map((field) => `%(${field})`).join('%00')}`;
  return records(git(place, ['for-each-ref', format, ...args])).map((line) => line.split('\0'));
}

/** The ids of the refs under some prefixes, by full name. */
export const listRefs = (repo: Repo, ...prefixes: string[]): Map<string, string> =>
  new Map(queryRefs(repo, ['refname', 'objectname'], ...prefixes) as [string, string][]);

/** The branch or remote-tracking branch that goes by a tag's name. Git resolves that name to the tag. */
export function hiddenBy(repo: Repo, tag: string): string | undefined {
  const name = shortName(tag);
  const others = [`refs/heads/${name}`, `refs/remotes/${name}`, `refs/remotes/${name}/HEAD`];
  const found = listRefs(repo, ...others);
  return others.find((ref) => found.has(ref));
}

/** Commit ids, oldest first. */
export const revList = (repo: Repo, ...args: string[]): string[] =>
  records(git(repo, ['rev-list', '--reverse', ...args, '--']));

/** The branch that work is merged into: origin's, else the configured or usual name. */
export function defaultBranch(repo: Repo): string | undefined {
  const origin = tryGit(repo, ['symbolic-ref', '-q', 'refs/remotes/origin/HEAD']).stdout.trim();
  if (origin) return origin.replace('refs/remotes/origin/', 'refs/heads/');
  const configured = tryGit(repo, ['config', 'init.defaultBranch']).stdout.trim();
  const branches = listRefs(repo, 'refs/heads');
  return [configured, 'main', 'master'].map((name) => `refs/heads/${name}`).find((ref) => branches.has(ref));
}

/** The local branches, each with the work tree that has it checked out, if one has. */
export function localBranches(repo: Repo): { ref: string; id: string; worktree: string | null }[] {
  const listed = queryRefs(repo, ['refname', 'objectname', 'worktreepath'], 'refs/heads');
  return listed.map(([ref = '', id = '', worktree]) => ({ ref, id, worktree: worktree || null }));
}
