// The user's decisions that wait for the end of the current turn or round.

import { listFolder, loadJson, remove, saveJson } from '../base/files.js';
import { EXIT, Failure, mask, oneLine, shellQuote } from '../base/messages.js';
import type { Repo } from '../git/repo.js';
import { isCommittedIn, type QueuedDecision } from '../protocol/queue.js';
import type { Dispute } from '../protocol/state.js';
import { sharedPath } from './layout.js';

const fileOf = (repo: Repo, dispute: string, id: string) => sharedPath(repo, 'queue', dispute, `${id}.json`);

export const saveQueued = (repo: Repo, dispute: string, decision: QueuedDecision): void =>
  saveJson(fileOf(repo, dispute, decision.id), decision);
export const dropQueued = (repo: Repo, dispute: string, { id }: QueuedDecision): void =>
  remove(fileOf(repo, dispute, id));

/** Oldest first. A secret is masked, since nobody is there to reword a turn that is refused for it. */
export const listQueued = (repo: Repo, dispute: string): QueuedDecision[] =>
  listFolder(sharedPath(repo, 'queue', dispute))
    .filter((name) => name.endsWith('.json'))
    .map((name) => ({
      ...loadJson<QueuedDecision>(sharedPath(repo, 'queue', dispute, name)),
      id: name.slice(0, -'.json'.length),
    }))
    .filter((decision): decision is QueuedDecision => typeof decision.text === 'string')
    .map((decision) => ({ ...decision, text: mask(decision.text) }));

/** Without those that a turn holds already, as it does after a crash. */
export const listPending = (repo: Repo, { name, turns }: Pick<Dispute, 'name' | 'turns'>): QueuedDecision[] =>
  listQueued(repo, name).filter((decision) => !isCommittedIn(turns, decision));

/** The command that drops what is queued for a dispute. */
export const howToDrop = (repo: Repo, dispute: string): string =>
  `rm -r ${shellQuote(sharedPath(repo, 'queue', dispute))}`;

/** A dispute can end where its queue is not seen: on another machine, or without the hooks. */
export function assertNothingQueued(repo: Repo, dispute: string): void {
  const [first] = listQueued(repo, dispute);
  if (!first) return;
  throw new Failure(
    `${dispute} ended before your queued decision was played: ${oneLine(first.text)}`,
    `make it a task with \`disput run "..."\`, or drop it: ${howToDrop(repo, dispute)}`,
    EXIT.broken,
  );
}

/** Has `commit` put these decisions into a turn. A crash neither loses one nor repeats one. */
export async function takeFromQueue(
  repo: Repo,
  dispute: Dispute,
  taken: QueuedDecision[],
  turn: number,
  commit: () => Promise<void>,
): Promise<void> {
  for (const each of listQueued(repo, dispute.name)) {
    const mark = taken.some(({ id }) => id === each.id) ? { turn } : { older: [...(each.older ?? []), turn] };
    if (isCommittedIn(dispute.turns, each)) dropQueued(repo, dispute.name, each);
    else saveQueued(repo, dispute.name, { ...each, ...mark });
  }
  await commit();
  for (const each of taken) dropQueued(repo, dispute.name, each);
}
