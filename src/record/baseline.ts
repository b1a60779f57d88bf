import type { Commit } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git, tryGit } from '../git/run.js';
import type { Turn } from '../schema/types.js';

/** A fixed identity and date give the same id each time, whatever git is configured with. */
const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'disput'],
    [`GIT_${who}_EMAIL`, 'disput@invalid'],
    [`GIT_${who}_DATE`, '@0 +0000'],
  ]),
);

/** A commit to diff from: `start`, with the work that the `later` commits merged in. It is on no branch. */
function makeBaseline(repo: Repo, start: string, later: [number, Commit][]): string {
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

/**
 * The commit from which a diff shows what a dispute did after `turn`, without what its merges brought. `commits` are
 * its turns' commits, by number. Undefined where the clone lacks the start.
 */
export function findBaseline(repo: Repo, commits: Map<number, Commit>, turn: number, start = commits.get(turn)?.id) {
  const later = [...commits].filter(([number]) => number > turn).sort(([a], [b]) => a - b);
  return start && makeBaseline(repo, start, later);
}

/** The commit from which the whole diff of the dispute that `opening` began starts. */
export function findDiffStart(repo: Repo, commits: Map<number, Commit>, opening: Turn | undefined) {
  // The author of a review may have rebased onto anything, so only the latest merge base counts.
  const merges = [...commits].filter(([, { parents }]) => parents.length > 1).sort(([a], [b]) => a - b);
  return (opening?.author && merges.at(-1)?.[1].parents[1]) || findBaseline(repo, commits, 0, opening?.base);
}
