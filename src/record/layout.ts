// All that disput keeps in the git directory and under refs/disput/. The hooks' sh scripts spell some of these names too.

import path from 'node:path';
import { loadJson } from '../base/files.js';
import { queryRefs } from '../git/refs.js';
import { type GitOptions, git, NO_HOOKS, type Repo, tryGit } from '../git/repo.js';
import type { State } from '../protocol/state.js';

// A seat is a repository of its own, in which one agent plays, or in which checks run.

/** What a seat knows of itself. */
export interface SeatLabel {
  /** From 1 for approvers, and 0 for the checks. A writer's has none. */
  number?: number;
  /** All the person's work trees. The first is the one that it stands in for. */
  origins: string[];
  /** The branch, by its full name, and the commit that it was given. */
  branch: string;
  head: string;
  participant?: string;
  /** It holds somebody else's code. */
  untrusted?: boolean;
  /** Its programs run in the sandbox, whatever the config says. */
  sandbox?: boolean;
}

export const readSeatLabel = (repo: Repo): SeatLabel | undefined => loadJson<SeatLabel>(ownPath(repo, 'seat.json'));

/** The state as an approver in a seat sees it: it is their turn, whichever approver of the round the last turn names. */
export function seatedState(state: State, participant: string): State {
  const [dispute, ...others] = state.open;
  const last = dispute?.turns.at(-1);
  if (!dispute || !last) return state;
  return { ...state, open: [{ ...dispute, turns: dispute.turns.with(-1, { ...last, next: participant }) }, ...others] };
}

export const WITHOUT_HOOKS = [...NO_HOOKS, '-c', 'hook.disput-reference-transaction.enabled=false'];

/** Runs git without the guard, for the refs that disput itself writes. */
export const unguarded = (repo: Repo, args: string[], options?: GitOptions): string =>
  git(repo, [...WITHOUT_HOOKS, ...args], options);

const stampNow = (): string => new Date().toISOString().replace(/[-:]|\..*/g, '');

/** Keeps a commit under a new rescue ref, and gives the ref. `label` is a few words joined by hyphens. */
export function rescue(repo: Repo, label: string, commit: string): string {
  const name = `${REFS.rescue}/${stampNow()}-${label.replace(/[^\w-]+/g, '-').slice(0, 80)}-${commit.slice(0, 8)}`;
  if (tryGit(repo, ['show-ref', '--verify', '-q', name]).code !== 0) unguarded(repo, ['update-ref', name, commit]);
  return name;
}

interface Rescued {
  ref: string;
  /** The subject of its commit. */
  what: string;
  /** The command that brings it back. */
  restore: string;
}

/** Ends the label of a rescue ref whose commit holds uncommitted files, on top of the commit that they were left on. */
export const FILES = 'files';

export function restoreCommand(ref: string): string {
  const [, label = '', id] = /^(.*)-([0-9a-f]+)$/.exec(ref) ?? [];
  // Earlier versions also rescued stashes.
  if (label.endsWith('-stash')) return `git stash apply ${ref}`;
  return label.endsWith(`-${FILES}`) ? `git cherry-pick -n ${ref}` : `git branch rescued-${id ?? 'work'} ${ref}`;
}

export function listRescued(repo: Repo): Rescued[] {
  const listed = queryRefs(repo, ['refname', 'subject'], '--sort=-refname', REFS.rescue);
  return listed.map(([ref = '', what = '']) => ({ ref, what, restore: restoreCommand(ref) }));
}

/** In `<git common dir>/disput/`, for all work trees. The installed guard comes first. */
type Shared =
  // What the repository's config includes, and the two files that keep its hooks path right after a move.
  | 'config'
  | 'anchor.config'
  | 'absolute.config'
  // Where Node and the package are.
  | 'paths'
  // The guard, its compiled form and their loader.
  | 'guard.cjs'
  | 'guard.v8'
  | 'launch.cjs'
  // Where the project's own hooks are, the script that finds that out, and the shim that calls one.
  | 'former'
  | 'refresh'
  | 'forward'
  // The shims, and their twins for hooks that git's config defines.
  | 'hooks'
  | 'config-hooks'
  // What the guard adds when it wakes, and the mark that it is dormant.
  | 'modes'
  // What one hook leaves for the next.
  | 'cache'
  // One `<id>.json` for each run, which is its lock.
  | 'runs'
  | 'logs'
  // By dispute, the user's decisions that wait for the end of a turn.
  | 'queue'
  // By branch, the job and the events of a review that is running.
  | 'reviews'
  // By branch or review, what a run that has stopped or died needs to go on.
  | 'state'
  // The config under which `run --sync` may play.
  | 'trusted';

/** In `<git dir>/disput/`, for one work tree. `git worktree remove` takes them along. */
type Own =
  // Only in a seat: the programs that were started there.
  | 'runner'
  // A folder for each fenced program that is running.
  | 'fence'
  // Only in a seat: where the runner takes its requests.
  | 'requests'
  // The whole output of the latest checks and proofs.
  | 'output'
  // What makes Python import this work tree's code, and not another's.
  | 'python'
  // Only in a seat: whose it is.
  | 'seat.json';

export const sharedFolder = ({ commonDir }: Pick<Repo, 'commonDir'>): string => path.join(commonDir, 'disput');

export const sharedPath = (repo: Pick<Repo, 'commonDir'>, name: Shared, ...inside: string[]): string =>
  path.join(sharedFolder(repo), name, ...inside);

export const ownPath = ({ gitDir }: Pick<Repo, 'gitDir'>, name: Own, ...inside: string[]): string =>
  path.join(gitDir, 'disput', name, ...inside);

export const REFS = {
  all: 'refs/disput',
  /** Work that was set aside, and the evidence of a broken rule. */
  rescue: 'refs/disput/rescue',
  /** The latest review of each branch, by the branch's name. */
  reviews: 'refs/disput/reviews',
  /** The turns of each landed dispute, by the dispute's name. */
  records: 'refs/disput/records',
  /** The whole of each record that was condensed in this clone. It is never sent. */
  whole: 'refs/disput/whole',
} as const;
