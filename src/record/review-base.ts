// The commit from which a review shows the work.

import { Failure, shellQuote } from '../base/messages.js';
import { isAncestor, isShallow, listDefaultBranches, listRefs, readReflog, shortName } from '../git/refs.js';
import { findCommit, git, type Repo, records, tryGit } from '../git/repo.js';
import type { Turn } from '../schema/types.js';

// What a review notes of the person's work, in keys of its turns that no rule reads.

/** What `--base` named. */
export const FOLLOWS = 'x-disput-follows';

/** The commit that was checked out when the author's turn was made. */
export const CHECKED_OUT = 'x-disput-head';

/** Turn 0 has this, as `work`, if nobody gave a task and disput worded one from the work. */
export const TASK_FROM = 'x-disput-task-from';

/** The latest value of a key. */
export const readNote = (turns: (Turn | undefined)[], key: string): string | undefined =>
  turns
    .filter((turn) => turn && (turn.turn === 0 || turn.participant === turns[0]?.author))
    .map((turn) => (turn as unknown as Record<string, unknown>)[key])
    .findLast((value) => typeof value === 'string');

export interface WorkTip {
  /** The short name, or `HEAD` where that is detached. */
  branch: string;
  head: string;
  /** The further parents of a merge that is being committed. */
  merging?: string[];
}

export interface Base {
  base: string;
  /** What `--base` named, which later calls go on following. */
  follows?: string;
  /** The branch that the base was found on. */
  baseName?: string;
}

const listRemotes = (repo: Repo): string[] => records(git(repo, ['remote']));

/** The full name of the ref that a revision names. Empty for any other, such as `HEAD~1`. */
export const fullNameOf = (repo: Repo, revision: string): string =>
  tryGit(repo, ['rev-parse', '--symbolic-full-name', '--verify', '-q', '--end-of-options', revision]).stdout.trim();

const findUpstream = (repo: Repo, ref: string): string =>
  ref.startsWith('refs/heads/') ? fullNameOf(repo, `${shortName(ref)}@{upstream}`) : '';

/** The default branch, the local one first. A remote that may be a stranger's fork counts only where there is no other. */
export function listTrustedDefaults(repo: Repo): string[] {
  const all = listDefaultBranches(repo);
  const local = all.filter((ref) => ref.startsWith('refs/heads/'));
  const remotes = listRemotes(repo);
  if (all.length === 0 && remotes.length === 0) {
    const branches = [...listRefs(repo, 'refs/heads').keys()];
    return branches.length === 1 ? branches : [];
  }
  const usual = ['origin', 'upstream'].filter((remote) => remotes.includes(remote));
  const theirs = usual.flatMap((remote) => all.filter((ref) => ref.startsWith(`refs/remotes/${remote}/`)));
  const tracked = local.map((ref) => findUpstream(repo, ref)).filter((ref) => all.includes(ref));
  return [...new Set([...local, ...tracked, ...(usual.length ? theirs : all)])];
}

/** The names that a branch had, the latest first, each with the time at which it lost that name. */
export function listFormerNames(repo: Repo, branch: string): { name: string; date: Date }[] {
  const log = readReflog(repo, `refs/heads/${branch}`);
  // A copy of a branch gets its reflog too.
  const copied = log.findIndex(({ reason }) => reason.startsWith('Branch: copied'));
  return (copied < 0 ? log : log.slice(0, copied)).flatMap(({ reason, date }) => {
    const [, name] = /^Branch: renamed refs\/heads\/(\S+) to /.exec(reason) ?? [];
    return name ? [{ name, date }] : [];
  });
}

/** The branch that this one tracks, unless that is its own copy on a remote, under its name or a former one. */
function findTracked(repo: Repo, branch: string): string | undefined {
  const upstream = findUpstream(repo, `refs/heads/${branch}`);
  if (!upstream.startsWith('refs/remotes/')) return upstream || undefined;
  const name = shortName(tryGit(repo, ['config', `branch.${branch}.merge`]).stdout.trim());
  return name === branch || listFormerNames(repo, branch).some((former) => former.name === name) ? undefined : upstream;
}

/** The way to a base that this clone lacks. */
function adviseFetch(repo: Repo): string {
  const remotes = listRemotes(repo);
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const byName = 'name where the work starts with --base REF';
  if (!remote) return byName;
  const deepen = isShallow(repo) ? '--unshallow ' : '';
  const [quoted, branches] = [remote, `+refs/heads/*:refs/remotes/${remote}/*`].map(shellQuote);
  const lacksDefault = listDefaultBranches(repo).length === 0 ? ` && git remote set-head ${quoted} --auto` : '';
  return `${byName}, or get the default branch and its history:\ngit fetch ${deepen}${quoted} ${branches}${lacksDefault}`;
}

/** The latest commit that the work shares with any of `others`. */
function findFork(repo: Repo, { head, merging = [] }: WorkTip, others: string[]): Base {
  const baseName = shortName(others[0] ?? '');
  const forks = [head, ...merging].flatMap((tip) =>
    records(tryGit(repo, ['merge-base', '--end-of-options', tip, ...others]).stdout),
  );
  if (forks.length === 0) throw new Failure(`the work has no history in common with ${baseName}`, adviseFetch(repo));
  return { base: forks.reduce((latest, fork) => (isAncestor(repo, latest, fork) ? fork : latest)), baseName };
}

/** A branch that is behind its upstream lacks what others have merged, and that is no part of the work. */
const withUpstream = (repo: Repo, ref: string): string[] => [ref, findUpstream(repo, ref)].filter(Boolean);

async function findNamedBase(repo: Repo, place: WorkTip, named: string): Promise<Base> {
  const commit = await findCommit(repo, named);
  if (!commit) throw new Failure(`"${named}" is not a commit in this clone`, adviseFetch(repo));
  const ref = fullNameOf(repo, named);
  if (ref && ref !== 'HEAD' && ref !== `refs/heads/${place.branch}`)
    return { ...findFork(repo, place, withUpstream(repo, ref)), follows: ref };
  const { base } = findFork(repo, place, [commit.id]);
  return { base, follows: base };
}

/** `named` is what `--base` gave. `earlier` is the base of the branch's review, which stands where no branch tells better. */
export async function findBase(repo: Repo, place: WorkTip, named?: string, earlier?: Base): Promise<Base> {
  const follows = earlier?.follows && (await findCommit(repo, earlier.follows)) ? earlier.follows : undefined;
  const wanted = named ?? follows;
  if (wanted !== undefined) return findNamedBase(repo, place, wanted);
  const own = `refs/heads/${place.branch}`;
  const defaults = listTrustedDefaults(repo);
  const isDefault = defaults.includes(own);
  const tracked = isDefault ? findUpstream(repo, own) : findTracked(repo, place.branch);
  const others = tracked ? withUpstream(repo, tracked) : defaults.filter((ref) => ref !== own);
  if (others.length) return findFork(repo, place, others);
  if (earlier && isAncestor(repo, earlier.base, place.head)) return { base: earlier.base };
  // Without a remote nothing is ever pushed, so the work is what is not committed.
  if (isDefault && listRemotes(repo).length === 0) return { base: place.head };
  throw new Failure(
    `this clone has no ${isDefault ? "remote's " : ''}default branch to compare with`,
    adviseFetch(repo),
  );
}
