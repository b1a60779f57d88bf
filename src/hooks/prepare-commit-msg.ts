import type { Repo } from '../git/repo.js';
import { judgeStaged } from './staged.js';
import { leaveVerdict, printTrailers } from './verdict.js';

/** Prints the trailers of a commit that pre-commit did not see. Refusing it is left to reference-transaction. */
export async function prepareCommitMsg(repo: Repo, tree: string): Promise<void> {
  const { candidate, branch, judgement } = await judgeStaged(repo, tree);
  const { problems, trials, turn } = judgement;
  if (problems.length === 0 && trials.length === 0) leaveVerdict(repo, candidate, branch, judgement);
  printTrailers(turn);
}
