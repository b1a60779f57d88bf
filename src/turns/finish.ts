// `disput turn --finish` by hand, in one's own work tree.

import { folderOf } from '../base/paths.js';
import { treeWith } from '../git/commit.js';
import type { Repo } from '../git/repo.js';
import { indexTree, resolved, uncommitted } from '../git/work-tree.js';
import { listProofs } from '../protocol/ledger.js';
import type { DueTurn } from '../record/branch-state.js';
import { requireBranch } from '../record/branch-state.js';
import { readWorkFile } from '../record/work-file.js';
import type { Committing } from './commit-turn.js';
import { commitTurn } from './commit-turn.js';
import { belongsTo, completeTurn, fillDraft, locateInDraft, requireDraft } from './complete.js';
import { renumberDraft } from './draft.js';

/** Commits the turn that is due, with every change to a tracked file and the new files that belong to it. A refusal changes nothing. */
export async function finishTurn(repo: Repo, due: DueTurn, options: Committing = {}): Promise<void> {
  requireBranch(due);
  renumberDraft(repo, due);
  const draft = requireDraft(due, readWorkFile(repo, due.file));
  const { turn } = fillDraft(due, draft, { changed: false });
  const { unstaged, untracked } = resolved(uncommitted(repo));
  // Git may ignore a proof, as it does any `*.sh` in some projects.
  const proofs = listProofs(turn).map((proof) => `${folderOf(due.dispute.name)}/${proof}`);
  const add = [
    ...unstaged,
    ...untracked.filter(belongsTo(due, turn)),
    ...proofs.filter((proof) => readWorkFile(repo, proof)),
  ];
  const { write, summary, prefix } = await completeTurn(repo, due, treeWith(repo, indexTree(repo), add), draft);
  await commitTurn(repo, { head: due.head, subject: summary, prefix, write, add }, options).catch((error) => {
    throw locateInDraft(error, write[due.file] ?? '', draft);
  });
}
