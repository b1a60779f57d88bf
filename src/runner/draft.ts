// A draft is a commit and a tree on top of it. Here it is taken from a seat's files, completed, and kept until it is accepted.

import { createHash } from 'node:crypto';
import path from 'node:path';
import { Usage } from '../agents/adapter.js';
import { writeWhole } from '../base/files.js';
import { sourceOf } from '../base/messages.js';
import { BACKLOG } from '../base/paths.js';
import { killPoint } from '../base/process.js';
import { readObject } from '../git/batch.js';
import { findCommit, type Repo, readCommit, records, tryGit } from '../git/repo.js';
import { type Entry, editTree, entryAt, listChanges, readFile } from '../git/trees.js';
import { roleOf } from '../protocol/roles.js';
import { isUsers } from '../protocol/state.js';
import { FILES, readSeatLabel, rescue, restoreCommand, unguarded } from '../record/layout.js';
import { identifyCode, withRecordOf } from '../record/same-change.js';
import { checkSignature } from '../record/signature.js';
import type { DueTurn } from '../record/state.js';
import { readTurn } from '../schema/turn.js';
import type { Participant, Turn } from '../schema/types.js';
import { retireSeat } from '../seat/pool.js';
import { takeWork } from '../seat/work.js';
import { RECORD_PREFIX } from '../turns/commit-turn.js';
import { belongsTo, completeTurn, editDraft, fillDraft, locateInDraft, requireDraft } from '../turns/complete.js';
import { writeCommit } from '../turns/signing.js';
import { actorFor, type Proposal, type Target } from './accept.js';
import type { Run } from './run.js';
import { changeState, type Draft, readState, type SeatInUse } from './state.js';

// A writer's partial work stays in its seat. When the dispute has gone on without it, it is carried over or set aside.

/** The work in a seat that an earlier run left, unless that has served another turn since, or no commit can hold it. */
async function readLeft({ repo, emit }: Pick<Run, 'repo' | 'emit'>, { branch }: Target, { root, head }: SeatInUse) {
  const gitDir = path.join(root, '.git');
  const seat = { root, gitDir, commonDir: gitDir };
  const label = readSeatLabel(seat);
  if (label?.head !== head || label.branch !== branch || !(await findCommit(repo, head))) return undefined;
  return takeWork(repo, seat).catch(({ message }: Error) => {
    emit({ type: 'warning', message: `${message}, so the partial work is kept as it is, in ${retireSeat(seat)}` });
    return undefined;
  });
}

/** The left code on top of the turn that is due now. A merge, or code that other turns have changed, goes to a rescue ref. */
export async function carryOver(run: Run, target: Target, left: SeatInUse, due: DueTurn): Promise<string | undefined> {
  const { repo } = run;
  const { files, head = left.head, merging = [] } = (await readLeft(run, target, left)) ?? {};
  if (!files) return undefined;
  const isMerge = merging.length > 0 || (head !== left.head && (await readCommit(repo, head)).parents.length > 1);
  const [was, now, own] = await Promise.all(
    [(await readCommit(repo, left.head)).tree, due.head.tree, files].map((tree) => identifyCode(repo, tree)),
  );
  if (was !== now || isMerge) return void (await setAside(run, due.next, left.head, files));
  return own === now ? undefined : withRecordOf(repo, files, due.head.tree);
}

/** Moves the partial work of every writer but `next` to rescue refs. */
export async function setPartialWorkAside(
  run: Pick<Run, 'repo' | 'emit'>,
  target: Target,
  next?: string,
): Promise<void> {
  for (const [name, left] of Object.entries(readState(run.repo, target.ref).seats)) {
    if (name === next || !left.writes) continue;
    const work = await readLeft(run, target, left);
    if (work) await setAside(run, name, left.head, work.files);
    changeState(run.repo, target.ref, ({ seats }) => delete seats[name]);
  }
}

/** Makes an agent's commit in its seat staged work again, a merge included. */
export function uncommit(seat: Repo, branch: string, head: string): void {
  const merged = records(tryGit(seat, ['rev-parse', `${branch}^@`]).stdout).slice(1);
  unguarded(seat, ['update-ref', branch, head]);
  if (merged.length) writeWhole(path.join(seat.gitDir, 'MERGE_HEAD'), `${merged.join('\n')}\n`);
}

export const writeFiles = (repo: Repo, tree: string | undefined, files: Record<string, string>): Promise<string> =>
  editTree(repo, tree, Object.fromEntries(Object.entries(files).map(([file, bytes]) => [file, { bytes }])));

/** The turn file in a tree, with its identity filled in. */
export async function readDraftFile(repo: Repo, due: DueTurn, tree: string) {
  const source = requireDraft(due, await readFile(repo, tree, due.file));
  return { source, ...fillDraft(due, source, { changed: false }) };
}

/** Gives the turn that is due the file that its player wrote under another number. */
async function withRightName(repo: Repo, due: DueTurn, files: string, added: string[]): Promise<string> {
  const unnumbered = (file: string) => file.replace(/\d+(?=-[^/]*$)/, '');
  const misnamed = !added.includes(due.file) && added.findLast((file) => unnumbered(file) === unnumbered(due.file));
  const source = misnamed && (await readFile(repo, files, misnamed));
  if (!source) return files;
  return writeFiles(repo, files, {
    [due.file]: editDraft(source, (fields) => fields.set('turn', `${due.number}`)) ?? '',
  });
}

/** A seat's files, less the new ones that do not belong to the turn. The changes to `replaced` files are the runner's own. */
export async function selectWork(repo: Repo, due: DueTurn, files: string, replaced: Set<string>): Promise<string> {
  const changes = await listChanges(repo, files, [due.head.tree]);
  const added = changes.filter(({ status }) => status === 'added').map((change) => change.path);
  const tree = await withRightName(repo, due, files, added);
  const belongs = belongsTo(due, (await readDraftFile(repo, due, tree)).turn);
  const undone: Record<string, Entry | undefined> = {};
  for (const file of [
    ...added.filter((each) => !belongs(each)),
    ...changes.map((change) => change.path).filter((each) => replaced.has(each)),
  ])
    undone[file] = await entryAt(repo, due.head.tree, file);
  return Object.keys(undone).length ? editTree(repo, tree, undone) : tree;
}

/** What to put before the rules for a draft that starts at `due.head`. An agent's own commit needs no completing. */
export async function propose(
  repo: Repo,
  due: DueTurn,
  draft: Pick<Draft, 'tree' | 'message' | 'merging'>,
): Promise<Proposal & { locate(error: unknown): never }> {
  const { source, turn } = await readDraftFile(repo, due, draft.tree);
  const { write, summary, prefix } = await completeTurn(repo, due, draft.tree, source);
  const completed = readTurn(sourceOf(due.file, write[due.file] as string)).turn;
  const given = readTurn(source).turn;
  const isComplete =
    !write[BACKLOG] && given?.next === completed?.next && Boolean(given?.changed) === completed?.changed;
  return {
    tree: isComplete ? draft.tree : await writeFiles(repo, draft.tree, write),
    head: due.head,
    merging: draft.merging,
    actor: actorFor(turn.participant),
    wording: { summary, prefix: prefix ?? RECORD_PREFIX, message: draft.message },
    /** Throws a refusal of the proposal again, with the lines that the draft has. */
    locate(error) {
      throw isComplete ? error : locateInDraft(error, write[due.file] as string, source);
    },
  };
}

/** Keeps a seat's files under a rescue ref, on top of the commit that they were left on. */
export async function setAside(
  { repo, emit }: Pick<Run, 'repo' | 'emit'>,
  participant: string,
  parent: string,
  tree: string,
): Promise<void> {
  if ((await readCommit(repo, parent)).tree === tree) return;
  const message = `what ${participant} left uncommitted\n`;
  const ref = rescue(
    repo,
    `${participant}-${FILES}`,
    (await writeCommit(repo, { tree, parents: [parent], message })).id,
  );
  emit({ type: 'set-aside', participant, ref, restore: restoreCommand(ref) });
}

const describeSigned = (draft: Draft) =>
  `A draft: ${createHash('sha256')
    .update(JSON.stringify({ ...draft, signature: undefined }))
    .digest('hex')}\n`;

/** Anybody can write a file, and the runner signs only what it saw a participant produce. So it signs that one's draft too. */
export async function keepDraft(repo: Repo, { ref }: Target, name: string, player: Participant, draft: Draft) {
  const signed =
    player.key && (await writeCommit(repo, { tree: draft.tree, parents: [], message: describeSigned(draft) }, player));
  changeState(repo, ref, ({ drafts }) =>
    Object.assign(drafts, { [name]: { ...draft, signature: signed ? signed.id : undefined } }),
  );
  killPoint('draft-kept');
}

/** Whether nothing has happened since a draft was written that would have made an approval lapse. */
async function stillHolds(repo: Repo, draft: Draft, due: DueTurn): Promise<boolean> {
  const since = due.ledger.turns.filter(({ turn }) => turn > draft.after);
  const voids = (turn: Turn) =>
    turn.changed ||
    turn.participant === draft.participant ||
    !roleOf(due.config, draft.participant)?.approves ||
    (isUsers(turn) ? !turn.rulings?.length : !roleOf(due.config, turn.participant)?.approves);
  return !since.some(voids) && (await findCommit(repo, `${due.head.id}~${since.length}`))?.id === draft.base;
}

/** The draft that an earlier run kept under this name, if it can still become a turn after `due.head`. */
export async function findKeptDraft(repo: Repo, { ref }: Target, name: string, { key }: Participant, due: DueTurn) {
  const draft = readState(repo, ref).drafts[name];
  if (!draft || !(await stillHolds(repo, draft, due)) || !(await readObject(repo, draft.tree))) return undefined;
  const signed = key && draft.signature ? await findCommit(repo, draft.signature) : undefined;
  const isSigned =
    signed?.message === describeSigned(draft) && (await checkSignature(repo, signed.id, [key ?? ''])) === 'trusted';
  return !key || isSigned ? { ...draft, usage: Object.assign(new Usage(), draft.usage) } : undefined;
}
