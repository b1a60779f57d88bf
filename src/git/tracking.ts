// Where commits are held: on other branches, upstream, on remotes.
import { revList } from './refs.js';
import type { Repo } from './repo.js';
import { git, records, tryGit } from './run.js';

/** The first-parent chain of `tip`, oldest first, as far as none of `known` (revisions, `--branches`...) holds it. */
export const firstParents = (repo: Repo, tip: string, known: string[]): string[] =>
  revList(repo, '--first-parent', tip, '--not', ...known);

/** The refs under some prefixes that hold a commit. A symbolic ref holds nothing itself. */
export const holdersOf = (repo: Repo, commit: string, prefixes: string[]): string[] =>
  records(
    git(repo, [
      'for-each-ref',
      '--format=%(if)%(symref)%(then)%(else)%(refname)%(end)',
      '--contains',
      commit,
      ...prefixes,
    ]),
  );

/** The commit at a branch's upstream, if it has one. */
export const upstreamOf = (repo: Repo, branch: string): string | undefined =>
  tryGit(repo, ['rev-parse', '-q', '--verify', `${branch.replace('refs/heads/', '')}@{upstream}`]).stdout.trim() ||
  undefined;

/** Whether this push comes from `disput push`. */
export const isSharing = (repo: Repo): boolean =>
  tryGit(repo, ['config', '--type=bool', 'disput.share']).stdout.trim() === 'true';
