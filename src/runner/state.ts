// What one run leaves for the next on the same branch or review, in one file. No dispute needs it to go on.

import { createHash } from 'node:crypto';
import type { Usage } from '../agents/usage.js';
import { loadJson, writeWhole } from '../base/files.js';
import type { Repo } from '../git/repo.js';
import { sharedPath } from '../record/layout.js';
import type { HomeNote } from '../seat/tamper.js';
import type { Controls } from './run.js';

/** A participant's work on a turn, before it is completed and accepted. */
export interface Draft {
  participant: string;
  /** The commit that its seat was at, and that commit's turn. */
  base: string;
  after: number;
  tree: string;
  /** Present if the agent committed. */
  message?: string;
  /** What it merges. */
  merging: string[];
  usage: Usage;
  seconds: number;
  /** For a participant with a key: a commit that the key has signed, and that names all the above. */
  signature?: string;
}

/** A seat that may hold partial work. */
export interface SeatInUse {
  root: string;
  head: string;
  writes: boolean;
  /** Why the last attempt did not count. */
  feedback?: string;
  /** What it spent, if the agent came to the end of its work. */
  ended?: Pick<Draft, 'usage' | 'seconds'>;
}

interface RunState {
  /** By participant. A draft stays until its turn is on the branch, so that none is paid for twice. */
  drafts: Record<string, Draft>;
  seats: Record<string, SeatInUse>;
  /** The hooks and git's config as they were. Present while a run plays, and so after a kill. */
  home?: HomeNote;
  /** The last commit that this clone knows the remote to have had. */
  synced?: string;
  /** Present if the dispute's latest run here had --as or --sync. */
  relay?: { dispute: string; options: Pick<Controls, 'as' | 'sync' | 'wait'> };
}

const fileOf = (repo: Repo, ref: string) =>
  sharedPath(repo, 'state', `${createHash('sha1').update(ref).digest('hex')}.json`);

export const readState = (repo: Repo, ref: string): RunState => ({
  drafts: {},
  seats: {},
  ...loadJson<RunState>(fileOf(repo, ref)),
});

export function changeState(repo: Repo, ref: string, change: (state: RunState) => unknown): void {
  const state = readState(repo, ref);
  change(state);
  writeWhole(fileOf(repo, ref), JSON.stringify(state), { flush: true, mode: 0o600 });
}

export function findRelayOptions(repo: Repo, ref: string, dispute: string) {
  const { relay } = readState(repo, ref);
  return relay?.dispute === dispute ? relay.options : undefined;
}

/** Drops a participant's drafts and seats, those of its parts too, once its turn is accepted. */
export function forgetTurn(repo: Repo, ref: string, participant: string): void {
  changeState(repo, ref, ({ drafts, seats }) => {
    for (const kept of [drafts, seats])
      for (const name of Object.keys(kept)) if (name.split('.')[0] === participant) delete kept[name];
  });
}
