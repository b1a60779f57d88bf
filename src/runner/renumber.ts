// Each approver of a round, and each reader of a part, numbers from the same place. This gives a draft the numbers that are free.

import fs from 'node:fs';
import path from 'node:path';
import { isScalar, visit } from 'yaml';
import { Usage } from '../agents/usage.js';
import { withTempFolder } from '../base/files.js';
import { BACKLOG, folderOf, isProof, isTurnFile } from '../base/paths.js';
import type { Source } from '../base/source.js';
import { listChanges } from '../git/changes.js';
import { entryAt, nameOf, readCommit, readFile, readTree } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import type { FileContent } from '../git/snapshot.js';
import { editTree } from '../git/snapshot.js';
import { listProofs, nextObjectionId } from '../protocol/ledger.js';
import type { DueTurn } from '../record/branch-state.js';
import { frontMatterOf, readTurn } from '../schema/turn.js';
import type { RaisedObjection, Turn } from '../schema/types.js';
import { editDraft, setUnread } from '../turns/draft.js';
import { renameIds, renameProofPaths } from '../turns/renumber/mentions.js';
import { followMove, placeProofs, renameFile } from '../turns/renumber/move-proofs.js';
import { readDraftFile, writeFiles } from './draft.js';
import type { Draft } from './state.js';

/** What a draft adds to the commit that it was written on. */
async function readAdditions(repo: Repo, { base, tree, participant }: Draft) {
  const before = (await readCommit(repo, base)).tree;
  const changed = (await listChanges(repo, tree, [before])).map((change) => change.path);
  const file = changed.find((each) => isTurnFile(each) && each.endsWith(`-${participant}.md`)) as string;
  const source = (await readFile(repo, tree, file)) as Source;
  const textAt = async (at: string) => Buffer.from((await readFile(repo, at, BACKLOG))?.bytes ?? []).toString();
  const backlog = changed.includes(BACKLOG) ? { before: await textAt(before), after: await textAt(tree) } : undefined;
  return { source, turn: readTurn(source).turn as Turn, proofs: changed.filter(isProof), backlog };
}

/** An approver's draft as it was written. */
export const readKeptTurn = async (repo: Repo, draft: Draft): Promise<Turn> => (await readAdditions(repo, draft)).turn;

/** `ours` with the lines that a draft adds to the backlog, edited. The other lines speak of other objections. */
function mergeBacklog(
  repo: Repo,
  ours: string,
  { before, after }: Record<'before' | 'after', string>,
  edit: (text: string) => string,
) {
  const old = new Set(before.split(/\r?\n/));
  const theirs = after.replace(/^.+$/gm, (line) => (old.has(line) ? line : edit(line)));
  if (ours === before) return theirs;
  return withTempFolder((folder) => {
    const files = Object.entries({ ours, before, theirs }).map(([name, text]) => {
      fs.writeFileSync(path.join(folder, name), text.replace(/(?<=[^\n])$/, '\n'));
      return path.join(folder, name);
    });
    // Two approvers who each add an item at the end both keep theirs.
    return `${git(repo, ['merge-file', '--union', '--stdout', ...files])}\n`;
  });
}

/** Puts a draft into `onto` as the turn that is due. `ids` has the new id of each of its objections. */
async function renumber(
  repo: Repo,
  due: DueTurn,
  draft: Draft,
  onto: string,
  ids: Map<string, string>,
): Promise<string> {
  const folder = `${folderOf(due.dispute.name)}/proofs`;
  const { source, turn, proofs, backlog } = await readAdditions(repo, draft);
  const inFolder = (proof: string) => proof.trim().replace(/^.*?proofs\//s, '');
  const own: Record<string, string> = {};
  for (const file of proofs)
    own[file.slice(folder.length + 1)] = Buffer.from((await readFile(repo, draft.tree, file))?.bytes ?? []).toString(
      'latin1',
    );
  const taken = [...(await readTree(repo, (await entryAt(repo, onto, folder))?.id)).keys()].map(nameOf);
  const names = placeProofs({ own, taken, scripts: listProofs(turn).map(inFolder), ids, turn: due.number });
  const inProse = (text: string) => renameProofPaths(renameIds(text, ids), names);
  const edited = editDraft(source, (fields) => {
    visit(fields, {
      Pair(_, { key, value }) {
        if (!isScalar(value) || typeof value.value !== 'string') return;
        const text = value.value;
        if (['id', 'same'].includes(String(key))) value.value = ids.get(text.trim().toUpperCase()) ?? text;
        else if (String(key) === 'proof') value.value = `proofs/${renameFile(inFolder(text), names)}`;
        else if (['title', 'detail', 'note', 'question'].includes(String(key))) value.value = inProse(text);
      },
    });
    fields.set('turn', String(due.number));
    // Who is next is worked out again, unless the draft asks the user.
    if (!turn.question) fields.set('next', due.next);
  }) as string;
  const bodyStart = edited.length - (frontMatterOf(source).value?.body.length ?? 0);
  const files: Record<string, FileContent> = {
    [due.file]: { bytes: edited.slice(0, bodyStart) + inProse(edited.slice(bodyStart)) },
  };
  for (const [file, text] of Object.entries(own)) {
    const moved = renameFile(file, names);
    const executable = (await entryAt(repo, draft.tree, `${folder}/${file}`))?.mode === '100755';
    files[`${folder}/${moved}`] = { bytes: Buffer.from(followMove(text, folder, file, moved), 'latin1'), executable };
  }
  if (backlog) {
    const ours = Buffer.from((await readFile(repo, onto, BACKLOG))?.bytes ?? []).toString();
    files[BACKLOG] = { bytes: mergeBacklog(repo, ours, backlog, inProse) };
  }
  return editTree(repo, onto, files);
}

const numberFrom = (due: DueTurn, objections: RaisedObjection[], first: number) =>
  new Map(objections.map(({ id }, index) => [id, nextObjectionId(due.ledger, first + index)]));

/** An approver's draft on top of the turns that were accepted since it was written. Its own message would name old numbers. */
export async function moveDraft(repo: Repo, due: DueTurn, draft: Draft): Promise<Draft> {
  const { objections = [] } = await readKeptTurn(repo, draft);
  const tree = await renumber(repo, due, draft, due.head.tree, numberFrom(due, objections, 0));
  return { ...draft, base: due.head.id, after: due.number - 1, tree, message: undefined };
}

/** One approver's drafts as one: the last one's word, with the objections of the others that no later one has. */
export async function joinDrafts(repo: Repo, due: DueTurn, drafts: Draft[], unread: string[]): Promise<Draft> {
  const last = drafts.at(-1) as Draft;
  if (drafts.length === 1) return last;
  const turns = await Promise.all(drafts.map((draft) => readKeptTurn(repo, draft)));
  const objections: RaisedObjection[] = [];
  let tree = due.head.tree;
  for (const [index, draft] of drafts.entries()) {
    const later = turns.slice(index + 1).flatMap((turn) => turn.objections ?? []);
    const isOwn = ({ title, where }: RaisedObjection) =>
      !later.some((each) => each.title === title && each.where === where);
    const own = turns[index]?.objections?.filter(isOwn) ?? [];
    if (own.length === 0 && draft !== last) continue;
    tree = await renumber(repo, due, draft, tree, numberFrom(due, own, objections.length));
    const moved = (await readDraftFile(repo, due, tree)).turn.objections ?? [];
    objections.push(...moved.filter((_, at) => own.includes(turns[index]?.objections?.[at] as RaisedObjection)));
  }
  const question = turns.findLast((turn) => turn.question)?.question;
  const text = editDraft((await readDraftFile(repo, due, tree)).source, (fields) => {
    if (objections.length) fields.set('objections', fields.createNode(objections));
    if (objections.some(({ severity }) => severity === 'blocking')) fields.set('verdict', 'object');
    setUnread(fields, due, unread);
    if (question) for (const [key, value] of Object.entries({ question, next: 'USER' })) fields.set(key, value);
  }) as string;
  // The starts of one seat share their amounts, and the parts were read at the same time.
  const others = drafts.filter(({ usage }) => usage !== last.usage);
  const usage = Object.assign(new Usage(), last.usage);
  for (const other of others) usage.add(other.usage);
  const seconds = last.seconds + Math.max(0, ...others.map((other) => other.seconds));
  return { ...last, tree: await writeFiles(repo, tree, { [due.file]: text }), message: undefined, usage, seconds };
}
