import { groupBy } from '../base/batches.js';
import { folderOf, inDispute, isRecord } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { type Commit, entryAt, isTree } from '../git/objects.js';
import { parentOf } from '../git/range.js';
import type { Edit } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import { appendOnly } from '../protocol/rules/append-only.js';
import { standingOfFolder } from './state.js';

export interface Findings {
  problems: Problem[];
  /** Worth knowing, and no reason to fail. */
  warnings: Omit<Problem, 'rule'>[];
}

async function standingAt(repo: Repo, tree: string | undefined, name: string) {
  const entry = await entryAt(repo, tree, folderOf(name));
  return isTree(entry) ? standingOfFolder(repo, { name, id: entry.id }) : undefined;
}

/** Judges what a commit itself does to the records of disputes that it does not play in. */
export async function judgeImports(repo: Repo, commit: Commit, edits: Edit[], playing?: string): Promise<Findings> {
  const ofRecords = edits.filter(({ path }) => isRecord(path) && inDispute(path)?.dispute !== playing);
  const byDispute = groupBy(ofRecords, ({ path }) => inDispute(path)?.dispute as string);
  const found: Findings = { problems: [], warnings: [] };
  for (const [name, own] of byDispute) {
    const before = await standingAt(repo, (await parentOf(repo, commit))?.tree, name);
    const after = await standingAt(repo, commit.tree, name);
    const file = folderOf(name);
    if (!after) {
      found.warnings.push({ message: `not replayable: this commit removes the dispute ${name}`, file });
    } else if (before === 'orphan' || (!before && own.every(({ status }) => status === 'added'))) {
      const fix = 'a squash or a pick keeps the files but not the commits: merge or rebase the branch instead';
      found.warnings.push({ message: `not replayable: this commit imports turns of ${name}`, file, fix });
    } else {
      const fix = 'drop this change; a finished dispute stays as it is, or is removed whole';
      const changes = own.map((edit) => ({ ...edit, regular: true, merged: false }));
      for (const problem of appendOnly(changes)) found.problems.push({ ...problem, fix });
      for (const { path } of own.filter(({ status }) => status === 'added')) {
        found.problems.push({ rule: 'append-only', message: `${name} gains a file after its end`, file: path, fix });
      }
    }
  }
  return found;
}
