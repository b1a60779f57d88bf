// An approver may need several starts for one turn: for the parts of a large change, for what it left unread, and to name
// the objections that repeat another reader's.

import fs from 'node:fs';
import path from 'node:path';
import { isScalar, visit } from 'yaml';
import { Usage } from '../agents/adapter.js';
import { withTempFolder } from '../base/files.js';
import { listOf, type Source } from '../base/messages.js';
import { BACKLOG, folderOf, isProof, isTurnFile } from '../base/paths.js';
import { planParts } from '../brief/change.js';
import type { Briefing } from '../brief/facts.js';
import { git, type Repo, readCommit } from '../git/repo.js';
import type { Entry, FileContent } from '../git/trees.js';
import { editTree, entryAt, listChanges, nameOf, readBytes, readFile, readTree } from '../git/trees.js';
import { listProofs, nextObjectionId } from '../protocol/ledger.js';
import { listRoundSoFar, listUnread } from '../protocol/next.js';
import { parsePlace } from '../protocol/place.js';
import { approvers, writers } from '../protocol/roles.js';
import type { DueTurn } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { frontMatterOf, readTurn } from '../schema/turn.js';
import type { RaisedObjection, Turn } from '../schema/types.js';
import { editDraft, setUnread } from '../turns/complete.js';
import { placeProofs, renameFile, renameIds, renameProofPaths } from '../turns/move-proofs.js';
import { findKeptDraft, keepDraft, readDraftFile, writeFiles } from './draft.js';
import { interruption } from './events.js';
import { Play, type Table } from './play.js';
import type { Run } from './run.js';
import type { Draft } from './state.js';

// Each approver of a round, and each reader of a part, numbers from the same place. This gives a draft the numbers that are free.

/** What a draft adds to the commit that it was written on. */
async function readAdditions(repo: Repo, { base, tree, participant }: Draft) {
  const before = (await readCommit(repo, base)).tree;
  const changed = (await listChanges(repo, tree, [before])).map((change) => change.path);
  const file = changed.find((each) => isTurnFile(each) && each.endsWith(`-${participant}.md`)) as string;
  const source = (await readFile(repo, tree, file)) as Source;
  const textAt = async (at: string) => (await readBytes(repo, at, BACKLOG)).toString();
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
    own[file.slice(folder.length + 1)] = (await readBytes(repo, draft.tree, file)).toString('latin1');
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
  const files: Record<string, FileContent | Entry> = {
    [due.file]: { bytes: edited.slice(0, bodyStart) + inProse(edited.slice(bodyStart)) },
  };
  for (const file of Object.keys(own))
    files[`${folder}/${renameFile(file, names)}`] = await entryAt(repo, draft.tree, `${folder}/${file}`);
  if (backlog) {
    const ours = (await readBytes(repo, onto, BACKLOG)).toString();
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

/** In one seat an objection keeps its id while it is refined. An id with nothing else in common was used anew. */
function isRestated(old: RaisedObjection, now: RaisedObjection, isOneSeat: boolean): boolean {
  const keeps = (key: 'title' | 'where' | 'detail') => Boolean(old[key]) && old[key] === now[key];
  if (isOneSeat && old.id === now.id) return keeps('title') || keeps('where') || keeps('detail');
  return old.title === now.title && old.where === now.where;
}

/** One approver's drafts as one: the last one's word, with the objections of the others that no later one has. */
async function joinDrafts(repo: Repo, due: DueTurn, drafts: Draft[], unread: string[]): Promise<Draft> {
  const last = drafts.at(-1) as Draft;
  if (drafts.length === 1) return last;
  const turns = await Promise.all(drafts.map((draft) => readKeptTurn(repo, draft)));
  const objections: RaisedObjection[] = [];
  let tree = due.head.tree;
  for (const [index, draft] of drafts.entries()) {
    const later = turns.slice(index + 1).flatMap((turn) => turn.objections ?? []);
    const isOwn = (old: RaisedObjection) => !later.some((now) => isRestated(old, now, draft.usage === last.usage));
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

/** Waits for all, so that one seat's failure lets the others finish. Then it throws the worst failure, and tells of the others. */
export async function finishAll<T>({ emit, signal }: Run, tasks: Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(tasks);
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  if (errors.length === 0) return Promise.all(tasks);
  if (signal.aborted) throw interruption();
  const first = errors.find((error) => error.reason === 'broken') ?? errors[0];
  for (const { message } of errors) if (message !== first.message) emit({ type: 'warning', message });
  throw first;
}

/** Has each part of a large change read in a seat of its own, all at once. `now` is the state of the target. */
function readParts(table: Table, { due, name, player }: Play, parts: string[][], now: DueTurn): Promise<Draft[]> {
  const { run, target } = table;
  const all = approvers(due.config);
  const read = async (files: string[], index: number) => {
    const part = { number: index + 1, of: parts.length, files };
    const seat = all.findIndex((each) => each.name === name) + 1 + part.number * all.length;
    const play = new Play(table, due, `${name}.${part.number}`, seat);
    const kept = await findKeptDraft(run.repo, target, play.name, player, now);
    const draft = kept ?? (await play.untilDraft({ part }));
    if (!kept) await keepDraft(run.repo, target, play.name, player, draft);
    const { turn } = await readDraftFile(run.repo, due, draft.tree);
    if (turn.objections?.length) run.emit({ type: 'draft-finished', participant: name, part: part.number, turn });
    return draft;
  };
  return finishAll(run, parts.map(read));
}

/** From so many objections of the parts, a start marks the repeats. Two parts mostly name one fault in different files. */
const MANY = 5;

/** An approver's draft, joined from all its starts. `isFirst` is false once a draft of this turn has been refused. */
export async function readWork(table: Table, play: Play, now: DueTurn, isFirst: boolean): Promise<Draft> {
  const { repo } = table.run;
  const { due, attempts } = play;
  const parts = isFirst ? await planParts(repo, due) : [];
  const drafts = parts.length ? await readParts(table, play, parts, now) : [];
  const ofParts = await Promise.all(drafts.map(async ({ tree }) => (await readDraftFile(repo, due, tree)).turn));
  const partsFound = parts.length ? ofParts.flatMap(({ objections = [] }) => objections) : undefined;
  let leftByParts = ofParts.flatMap(({ unread = [] }) => unread);
  for (let briefing: Briefing = { partsFound }; ; leftByParts = []) {
    const draft = await play.untilDraft(briefing);
    const { source, turn } = await readDraftFile(repo, due, draft.tree);
    const listed = [...new Set([...leftByParts, ...(turn.unread ?? [])])];
    const unread = listUnread(due.ledger, { unread: listed });
    drafts.push(draft);
    if (unread.length === 0 || turn.question || attempts.isLast) {
      const joined = await joinDrafts(repo, due, drafts, listed);
      if ((partsFound?.length ?? 0) < MANY) return joined;
      await keepDraft(repo, table.target, play.name, play.player, joined);
      return askForRepeats(table, play, due, joined, []);
    }
    await play.fail(`it has not read ${listOf(unread)}`);
    briefing = { unread };
    if (leftByParts.length === 0) continue;
    // What the parts left goes into this seat's draft, and stays unread until the approver takes it out.
    const text = editDraft(source, (fields) => fields.set('unread', fields.createNode(listed))) as string;
    play.reseat(due, await writeFiles(repo, draft.tree, { [due.file]: text }));
  }
}

function mayRepeat({ config }: DueTurn, mine: RaisedObjection, theirs: RaisedObjection): boolean {
  const writer = writers(config)[0]?.name;
  return !mine.same && (mine.to ?? writer) === (theirs.to ?? writer);
}

/** By an objection's id, what a draft's `same` names, however wrong the rest of it is. */
function listSameFields(draft: Source): Map<string, string> {
  let objections: unknown;
  editDraft(draft, (fields) => (objections = fields.toJS().objections));
  const idOf = (text: unknown) => String(text).trim().toUpperCase();
  return new Map(Array.isArray(objections) ? objections.map((each) => [idOf(each?.id), idOf(each?.same)]) : []);
}

/** An approver who objects in a file where an earlier one of the round did names its repeats. `draft` has its final numbers. */
export async function nameRepeats(table: Table, play: Play, due: DueTurn, draft: Draft): Promise<Draft> {
  const own = (await readDraftFile(table.run.repo, due, draft.tree)).turn.objections ?? [];
  const round = due.config.order === 'panel' ? listRoundSoFar(due.ledger, due.config).map((each) => each.turn) : [];
  const open = due.ledger.objections.filter((each) => each.state === 'open' && round.includes(each.turn));
  const fileOf = ({ where }: RaisedObjection) => parsePlace(where).file;
  const firstOf = (mine: RaisedObjection) => own.find(({ id }) => id === mine.same) ?? mine;
  const isNear = (mine: RaisedObjection) =>
    fileOf(mine) && open.some((theirs) => fileOf(theirs) === fileOf(mine) && mayRepeat(due, firstOf(mine), theirs));
  return own.some(isNear) ? askForRepeats(table, play, due, draft, open) : draft;
}

/** Starts an approver once more, and takes only the `same` fields that it adds. */
async function askForRepeats({ run }: Table, play: Play, due: DueTurn, draft: Draft, earlier: RaisedObjection[]) {
  const { source, turn } = await readDraftFile(run.repo, due, draft.tree);
  const own = turn.objections ?? [];
  play.reseat(due, draft.tree);
  const { usage, seconds } = play.attempts;
  // A draft from an earlier run brings its own amounts.
  if (usage !== draft.usage) Object.assign(usage, draft.usage);
  play.attempts.feedback = undefined;
  const { seat } = await play.start({ repeats: { earlier, own } });
  if (run.signal.aborted) throw interruption();
  const written = readWorkFile(seat, due.file);
  const said = written ? listSameFields(written) : new Map<string, string>();
  const text = editDraft(source, (fields) => {
    for (const [index, mine] of own.entries()) {
      const first = [...earlier, ...own.slice(0, index)].find(({ id }) => id === said.get(mine.id));
      if (first && mayRepeat(due, mine, first)) fields.setIn(['objections', index, 'same'], first.id);
    }
  }) as string;
  const tree = await writeFiles(run.repo, draft.tree, { [due.file]: text });
  return { ...draft, tree, usage, seconds: draft.seconds + Math.round(play.attempts.seconds - seconds) };
}
