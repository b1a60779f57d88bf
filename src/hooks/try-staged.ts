import type { Problem } from '../base/problem.js';
import { listOf } from '../base/text.js';
import { compareWorkTree } from '../git/differences.js';
import { hiddenChanges } from '../git/hidden-changes.js';
import type { Repo } from '../git/repo.js';
import { indexTree, uncommitted } from '../git/work-tree.js';
import { spoiled, type Trial, untried } from '../protocol/rules/trials.js';
import { findRequestFolder } from '../record/requests.js';
import type { Config } from '../schema/types.js';
import { runTrials } from '../seat/trials.js';
import { say } from './refuse.js';

function announce(trial: Trial): void {
  if (trial.rule === 'checks') say(`disput: running ${trial.command}`);
  else say(`disput: running ${trial.file}, which must ${trial.when === 'raised' ? 'fail' : 'pass'}`);
}

/** Runs the checks and proofs, which see the work tree, provided that it is what `tree` commits. */
export async function tryStaged(repo: Repo, tree: string, config: Config, trials: Trial[]): Promise<Problem[]> {
  const { unstaged } = uncommitted(repo);
  const why = (paths: string[]) => `cannot judge this commit: the work tree differs from the index in ${listOf(paths)}`;
  if (unstaged.length) {
    return untried(trials, why(unstaged), 'stage that with `git add -u`, or set it aside with `git stash -k`');
  }
  const trying = { tree, onStart: announce, onNote: (text: string) => say(`disput: ${text}`) };
  // The runner tries the tree in a seat of its own.
  if (findRequestFolder(repo)) return runTrials(repo, config, trials, trying);
  const { edited, added } = compareWorkTree(repo, tree);
  if (edited.length) {
    const fix =
      'git hides that: commit it in its submodule, or undo `git update-index --assume-unchanged` or `--skip-worktree`; then stage or stash it';
    return untried(trials, why(edited), fix);
  }
  if (added.length)
    say(`disput: warning: the checks and proofs see untracked files that are not committed: ${listOf(added)}`);
  const problems = await runTrials(repo, config, trials, trying);
  const touched = [...uncommitted(repo).unstaged, ...hiddenChanges(repo)];
  if (touched.length === 0 && indexTree(repo) === tree) return problems;
  return [...problems, ...spoiled(trials, touched)];
}
