import { BACKLOG, CONFIG } from '../base/paths.js';
import { listChanges } from '../git/changes.js';
import { isTurnedOn } from '../git/config.js';
import { entryAt, readCommit } from '../git/objects.js';
import { isAncestor } from '../git/refs.js';
import { editsOfMerge } from '../git/remerge.js';
import type { Repo } from '../git/repo.js';
import type { Actor } from '../protocol/actor.js';
import { addedTurns } from '../protocol/judge.js';
import { listCaseTwins } from '../protocol/rules/paths.js';
import { findRequiredSigner } from '../protocol/rules/signature.js';
import type { Step } from '../protocol/step.js';
import { namedBy } from '../schema/backlog-item.js';
import { backlogAt, openedBacklog } from './backlog.js';
import { readTurnEntry, stateAt } from './state.js';

/** A commit, or one that is about to be made and has no message yet. */
export interface Candidate {
  /** Absent before the commit is made. */
  id?: string;
  tree: string;
  parents: string[];
  message?: string;
}

export type StepOptions = Pick<Step, 'review' | 'keys' | 'condensed'>;

async function addSignature(repo: Repo, id: string, step: Step): Promise<void> {
  if (step.merge && step.changes.some(({ path }) => path === CONFIG)) {
    step.configMerged = !editsOfMerge(repo, await readCommit(repo, id)).some(({ path }) => path === CONFIG);
  }
  const signer = findRequiredSigner(step);
  if (!signer) return;
  // Loaded late, so that a hook in a repository without keys does not pay for it.
  const { checkSignature } = await import('./signature.js');
  step.signature = await checkSignature(repo, id, signer.keys);
}

/** Gathers all that `judge` needs. With an actor, the live rules apply too. */
export async function readStep(
  repo: Repo,
  { id, tree, parents, message }: Candidate,
  actor?: Actor,
  options: StepOptions = {},
): Promise<Step> {
  const trees = await Promise.all(parents.map(async (parent) => (await readCommit(repo, parent)).tree));
  const [before, after, changes] = await Promise.all([
    stateAt(repo, trees[0]),
    stateAt(repo, tree),
    listChanges(repo, tree, trees),
  ]);
  const files = addedTurns(changes);
  const entry = files[0] && (await entryAt(repo, tree, files[0]));
  const first = entry ? await readTurnEntry(repo, entry, files[0] as string) : undefined;
  const step: Step = {
    before,
    after,
    changes,
    merge: parents.length > 1,
    added: { files, first },
    message,
    actor,
    ...options,
  };
  const base = first?.turn?.turn === 0 && first.turn.base;
  if (base) step.baseIsAncestor = parents[0] !== undefined && isAncestor(repo, base, parents[0]);
  if (first?.done || changes.some(({ path }) => path === BACKLOG)) {
    step.backlog = { before: (await backlogAt(repo, trees[0])).value ?? [], after: await backlogAt(repo, tree) };
    const [dispute] = before.open;
    // History is searched only while an item with the task's text is unticked.
    if (
      first?.done &&
      dispute &&
      parents[0] &&
      namedBy(step.backlog.after.value ?? [], dispute.turns[0]).some(({ ticked }) => !ticked)
    ) {
      step.backlog.opened = await openedBacklog(repo, parents[0], dispute.name);
    }
  }
  if (actor && before.config?.value && listCaseTwins(changes, before.config.value).length) {
    step.ignoreCase = isTurnedOn(repo, 'core.ignoreCase');
  }
  if (id && !actor?.underRunner && findRequiredSigner(step)) await addSignature(repo, id, step);
  return step;
}
