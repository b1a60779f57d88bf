// What the runner makes sure of in an approver's draft, besides the rules: real places, kept tests, and each proof's evidence.

import fs from 'node:fs';
import path from 'node:path';
import type { Document } from 'yaml';
import { statOrNothing } from '../base/files.js';
import { count, MAX_BYTES, type Problem, Refusal, sourceOf } from '../base/messages.js';
import { folderOf, isProof } from '../base/paths.js';
import { readChange } from '../brief/change.js';
import { type Commit, type Repo, readCommit } from '../git/repo.js';
import { listSubmodules } from '../git/submodules.js';
import { type Entry, editTree, entryAt, type FileContent, listChanges, readBytes, readEntry } from '../git/trees.js';
import { listProofs, testCopyOf } from '../protocol/ledger.js';
import { expandUnread, isAmongPaths, isPlanning } from '../protocol/next.js';
import { parsePlace } from '../protocol/place.js';
import { findTestPathFault } from '../protocol/rules/format.js';
import { passes } from '../protocol/rules/trials.js';
import { findDiffBase } from '../record/history.js';
import type { DueTurn } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import type { Evidence, RaisedObjection, Turn } from '../schema/types.js';
import { SetupFailure } from '../seat/seats.js';
import { quoteOutput } from '../seat/trials.js';
import { editDraft, fillDraft, setUnread } from '../turns/complete.js';
import { findTieToPlace } from '../turns/move-proofs.js';
import { judgeProposal, type Target } from './accept.js';
import { subjectOfTurn } from './checks.js';
import { propose, readDraftFile, writeFiles } from './draft.js';
import { interruption } from './events.js';
import type { Run } from './run.js';

interface Sitting {
  run: Run;
  due: DueTurn;
  seat: Repo;
  /** At the last attempt, a place or a proof that is still wrong is dropped, so that its objection is not lost. */
  isLast: boolean;
  signal?: AbortSignal;
}

/** Each objection and ruling, with its path in the turn's fields. */
const listEntries = (turn: Turn) =>
  (['objections', 'rulings'] as const).flatMap((key) =>
    (turn[key] ?? []).map((entry, index) => ({ ...(entry as Partial<RaisedObjection>), at: [key, index] })),
  );

const countLines = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1').replace(/\n$/, '').split('\n').length;

/** Why a place is neither in the work nor in the base, if so. */
async function findPlaceFault({ run: { repo }, due, seat }: Sitting, base: Commit, where: string) {
  const { file = '', line = 0, endLine = line } = parsePlace(where);
  const name = file.replace(/\/$/, '');
  const entries = [await entryAt(repo, due.head.tree, name), await entryAt(repo, base.tree, name)];
  const sizes: number[] = [];
  for (const entry of entries) if (entry) sizes.push(countLines((await readEntry(repo, entry, name)).bytes));
  // Only the seat has a submodule's files, and what a filter makes of a file.
  const isInSubmodule = () => isAmongPaths(name, [...listSubmodules(repo, due.head.id).keys()]);
  const place = path.join(seat.root, name);
  // A link or `..` could lead to a file of the person's.
  const isInSeat = statOrNothing(place) && fs.realpathSync(place) === `${fs.realpathSync(seat.root)}/${name}`;
  const source = isInSeat && (entries[0] || isInSubmodule()) && readWorkFile(seat, name);
  if (source) sizes.push(source.size > MAX_BYTES ? Number.POSITIVE_INFINITY : countLines(source.bytes));
  if (sizes.length === 0) return `there is no file ${name}`;
  return endLine > Math.max(...sizes) ? `${name} has ${count(Math.max(...sizes), 'line')}` : undefined;
}

/** The seat's new file at the path of a test, or the copy that the draft has from an earlier start. */
async function findTest({ run: { repo }, due, seat }: Sitting, tree: string, test: string, copy: string) {
  if (findTestPathFault(test, due.config) || (await entryAt(repo, due.head.tree, test))) return undefined;
  const source = readWorkFile(seat, test);
  if (!source || source.size > MAX_BYTES) return entryAt(repo, tree, copy);
  return { bytes: source.bytes, executable: (fs.statSync(path.join(seat.root, test)).mode & 0o100) > 0 };
}

/** A root such as /app also occurs inside other paths. */
const withoutRoot = (text: string, root: string) =>
  text.replace(new RegExp(`(?<![\\w.)\\]-])${root.replace(/\W/g, '\\$&')}/`, 'g'), '');

/** The draft with its places checked, its tests beside their proofs, and no approval of what was not read. */
async function checkEntries(sitting: Sitting, tree: string): Promise<{ tree: string; incomplete: string[] }> {
  const { run, due, seat, isLast } = sitting;
  const { repo } = run;
  const folder = folderOf(due.dispute.name);
  const { text } = await readDraftFile(repo, due, tree);
  const source = sourceOf(due.file, withoutRoot(text, seat.root));
  const { turn } = fillDraft(due, source);
  const base = await readCommit(repo, (await findDiffBase(repo, due.head.id)) ?? due.head.id);
  const files: Record<string, FileContent | Entry> = {};
  const edits: ((fields: Document) => unknown)[] = [];
  const [problems, incomplete]: [Problem[], string[]] = [[], []];
  const refuse = (message: string, fix: string) => problems.push({ rule: 'format', message, file: due.file, fix });
  for (const { id, where: given, detail, proof, test, at } of listEntries(turn)) {
    // Elsewhere in the draft, a path into the person's work tree may be the fault itself.
    const where = given && withoutRoot(given, repo.root);
    if (where !== given) edits.push((fields) => fields.setIn([...at, 'where'], where));
    const fault = where && !isPlanning(due.ledger) && (await findPlaceFault(sitting, base, where));
    if (fault) {
      const said = [detail, `(It named ${where}, but ${fault}.)`].filter(Boolean).join('\n');
      edits.push((fields) => fields.deleteIn([...at, 'where']) && fields.setIn([...at, 'detail'], said));
      refuse(`${id} is at ${where}, but ${fault}`, 'write a path from the root and a line, as in `src/total.js:12`');
    }
    const copy = `${folder}/${testCopyOf(proof ?? '')}`;
    const written = proof && test && (await findTest(sitting, tree, test, copy));
    if (written) files[copy] = written;
    else if (test) {
      edits.push((fields) => fields.deleteIn([...at, 'test']));
      refuse(
        `the test of ${id}, ${test}, cannot be kept`,
        'it must be a new file of unprotected code, and have a proof',
      );
    }
    if (proof && ((test && !written) || !(await entryAt(repo, tree, `${folder}/${proof}`)))) incomplete.push(proof);
  }
  if (problems.length && !isLast) throw new Refusal(problems);
  if (turn.unread) {
    // What the brief left out of the diff is named in the approval anyway.
    const { files: changed } = await readChange(repo, base.id, due.head.id, due.config);
    const listed = turn.unread.flatMap((entry) => expandUnread(entry, changed));
    const unread = listed.filter((name) => !changed.some(({ path, leftOut }) => leftOut && path === name));
    edits.push((fields) => setUnread(fields, due, unread));
  }
  const bytes = editDraft(source, (fields) => edits.map((edit) => edit(fields))) as string;
  return { tree: await editTree(repo, tree, { ...files, [due.file]: { bytes } }), incomplete };
}

/** The draft without these proofs. Helpers go with the last proof, since a turn that names none may add none. */
async function dropProofs(repo: Repo, due: DueTurn, tree: string, proofs: string[]): Promise<string> {
  const folder = folderOf(due.dispute.name);
  const { source, turn } = await readDraftFile(repo, due, tree);
  const dropped = listEntries(turn).filter(({ proof }) => proofs.includes(proof ?? ''));
  const bytes = editDraft(source, (fields) => {
    for (const { at } of dropped) for (const key of ['proof', 'test']) fields.deleteIn([...at, key]);
  }) as string;
  const gone = listProofs(turn).every((proof) => proofs.includes(proof))
    ? { [`${folder}/proofs`]: await entryAt(repo, due.head.tree, `${folder}/proofs`) }
    : Object.fromEntries(
        proofs.flatMap((proof) => [proof, testCopyOf(proof)]).map((file) => [`${folder}/${file}`, undefined]),
      );
  return editTree(repo, tree, { ...gone, [due.file]: { bytes } });
}

/**
 * A proof that names the seat would go on testing the approver's copy of the code, whatever the writer does. One that counts on
 * its own place could, once it is moved, run another approver's helper. The same holds for the draft's helpers and tests.
 */
async function findFixedPaths({ run: { repo }, due, seat }: Sitting, tree: string): Promise<Problem[]> {
  const folder = `${folderOf(due.dispute.name)}/proofs`;
  const fix = 'use paths from the root of the repository for its code, and $DISPUT_PROOFS for helpers';
  const problems: Problem[] = [];
  for (const { path: file } of await listChanges(repo, tree, [due.head.tree])) {
    const text = isProof(file) ? (await readBytes(repo, tree, file)).toString() : '';
    const message = text.includes(seat.root) ? 'this names your seat' : findTieToPlace(text, folder, file);
    if (message) problems.push({ rule: 'proof', message, file, fix });
  }
  return problems;
}

/**
 * Judges an approver's draft as the turn that is due in its seat, and runs its new proofs on the work and on the base. Gives
 * the draft with its evidence, and what to tell the approver of each proof.
 */
export async function examineFindings(
  sitting: Sitting,
  target: Target,
  given: string,
): Promise<{ tree: string; notes: string[] }> {
  const { run, due, isLast, signal } = sitting;
  const { repo, checks } = run;
  const checked = await checkEntries(sitting, given);
  const tree =
    isLast && checked.incomplete.length ? await dropProofs(repo, due, checked.tree, checked.incomplete) : checked.tree;
  const { trials } = await judgeProposal(repo, target, due, await propose(repo, due, { tree, merging: [] }));
  const raised = trials.flatMap((trial) => (trial.rule === 'proof' && trial.when === 'raised' ? [trial] : []));
  const subject = { ...subjectOfTurn(due), tree, signal };
  const [notes, problems, unfit] = [[] as string[], [] as Problem[], [] as string[]];
  const fixedPaths = await findFixedPaths(sitting, tree);
  if (fixedPaths.length && !isLast) throw new Refusal(fixedPaths);
  if (fixedPaths.length && raised.length) {
    // Any proof may use a helper.
    const ownerOf = (file?: string) => raised.find((trial) => [trial.file, trial.test?.file].includes(file));
    const dropped = fixedPaths.flatMap(({ file }) => ownerOf(file) ?? raised).map(({ objection }) => objection.proof);
    return examineFindings(sitting, target, await dropProofs(repo, due, tree, dropped as string[]));
  }
  for (const trial of raised) {
    const answer = await checks.judge(subject, [trial]);
    notes.push(...answer.notes);
    problems.push(...answer.problems);
    // One that passes says that the fault may not be there, and that is no reason to pass the objection on.
    if (answer.problems.length && !passes(await checks.tryProof(subject, trial)))
      unfit.push(trial.objection.proof as string);
  }
  if (run.signal.aborted) throw interruption();
  if (unfit.length && isLast) return examineFindings(sitting, target, await dropProofs(repo, due, tree, unfit));
  if (problems.length) throw new Refusal(problems);

  const evidence = new Map<string | undefined, Evidence>();
  for (const trial of raised) {
    const { id, proof } = trial.objection;
    const result = await checks.tryAtBase(subject, trial).catch((error) => {
      if (!(error instanceof SetupFailure)) throw error;
      notes.push(`the proof of ${id} was not run on the base, because \`setup\` fails there`);
    });
    if (!result) continue;
    evidence.set(proof, passes(result) ? 'regression' : 'failing');
    const doubt = `the proof of ${id} fails on the base too: the fault is older, the code is new, or the proof is broken`;
    notes.push(
      passes(result)
        ? `the proof of ${id} passes on the base, so it shows a regression`
        : `${doubt}${quoteOutput(result)}`,
    );
  }
  if (run.signal.aborted) throw interruption();
  const { source, turn } = await readDraftFile(repo, due, tree);
  const text = editDraft(source, (fields) => {
    for (const { proof, at } of listEntries(turn)) {
      if (proof && !evidence.has(proof)) fields.deleteIn([...at, 'evidence']);
      else if (proof || at[0] === 'objections') fields.setIn([...at, 'evidence'], evidence.get(proof) ?? 'read');
    }
  }) as string;
  const isSame = Buffer.from(text).equals(source.bytes);
  return { tree: isSame ? tree : await writeFiles(repo, tree, { [due.file]: text }), notes };
}
