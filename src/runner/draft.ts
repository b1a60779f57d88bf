// A draft is a commit and a tree on top of it. Here it is taken from a seat's files, completed, and kept until it is accepted.

import { createHash } from 'node:crypto';
import { Usage } from '../agents/usage.js';
import { killPoint } from '../base/kill-point.js';
import { BACKLOG } from '../base/paths.js';
import { sourceOf } from '../base/source.js';
import { readObject } from '../git/batch.js';
import { listChanges } from '../git/changes.js';
import type { Entry } from '../git/objects.js';
import { entryAt, findCommit, readCommit, readFile } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { editTree } from '../git/snapshot.js';
import { roleOf } from '../protocol/roles.js';
import { isUsers } from '../protocol/step.js';
import type { DueTurn } from '../record/branch-state.js';
import { FILES, rescue, restoreCommand } from '../record/rescue.js';
import { checkSignature } from '../record/signature.js';
import { readTurn } from '../schema/turn.js';
import type { Participant, Turn } from '../schema/types.js';
import { RECORD_PREFIX } from '../turns/commit-message.js';
import { belongsTo, completeTurn, fillDraft, locateInDraft, requireDraft } from '../turns/complete.js';
import { editDraft } from '../turns/draft.js';
import { writeCommit } from '../turns/signing.js';
import type { Proposal } from './accept.js';
import { actorFor } from './accept.js';
import type { Run } from './run.js';
import type { Draft } from './state.js';
import { changeState, readState } from './state.js';
import type { Target } from './target.js';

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
