// Whether the work has an approval already.

import { readCommit } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { listReviewBases } from '../../record/approval.js';
import type { KeptDispute } from '../../record/catalog.js';
import { findKeptRecord, findKeptReview, judgeKept } from '../../record/catalog.js';
import { namedRecords } from '../../record/records.js';
import { replayBack } from '../../record/replay.js';
import type { Base } from '../../record/review-base.js';
import { isUnderConfig } from '../../record/review-config.js';
import { FOLLOWS, readNote } from '../../record/review-notes.js';
import type { Work } from './work.js';
import { hasSameCode, listChangedCode } from './work.js';

/** The commits from which the approvers saw the code, if they approved it. */
export async function listApprovedBases(repo: Repo, kept: KeptDispute): Promise<Base[]> {
  const { outcome, dispute } = await judgeKept(repo, kept);
  if (outcome !== 'approved') return [];
  const follows = readNote(dispute.turns, FOLLOWS);
  return listReviewBases(repo, await replayBack(repo, kept.head, { review: true })).map((base) => ({ base, follows }));
}

/** The branch's review, or a record that its last commit names, if that has approved this change under this config. */
export async function findApproval(repo: Repo, work: Work): Promise<KeptDispute | undefined> {
  const head = await readCommit(repo, work.head);
  // The trailers of somebody else's commit are theirs to write.
  const landed = work.isOthers ? [] : namedRecords(head.message).map((name) => findKeptRecord(repo, name, head));
  for (const kept of await Promise.all([findKeptReview(repo, work.branch), ...landed])) {
    if (!kept || !(await hasSameCode(repo, kept.head.tree, work.tree))) continue;
    if (!(await isUnderConfig(repo, kept.head, work.config))) continue;
    for (const { base } of await listApprovedBases(repo, kept)) {
      const unseen = await listChangedCode(repo, { base: work.base, tree: (await readCommit(repo, base)).tree });
      // Work that is merged or pushed since leaves no change.
      if (unseen.length === 0 || (await listChangedCode(repo, work)).length === 0) return kept;
    }
  }
  return undefined;
}
