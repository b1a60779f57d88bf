import { findSecret } from '../base/mask.js';
import { CONFIG, isCode } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { readBytes } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import type { Judgement } from '../protocol/judge.js';
import { isUsers } from '../protocol/step.js';

/** Refuses the files that a participant's turn adds to the record if they hold a secret that `listSecrets` has listed. */
export async function findLeaks(repo: Repo, tree: string, { turn, step }: Judgement): Promise<Problem[]> {
  if (!turn || isUsers(turn)) return [];
  const problems: Problem[] = [];
  for (const { path: file } of step.changes.filter(({ path }) => !isCode(path) && path !== CONFIG)) {
    const name = findSecret((await readBytes(repo, tree, file)).toString());
    const fix = 'name the variable, and leave its value out';
    if (name) problems.push({ rule: 'format', message: `this holds the value of ${name}`, file, fix });
  }
  return problems;
}
