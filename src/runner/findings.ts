// What the runner makes sure of in an approver's draft, besides the rules: real places, kept tests, and each proof's evidence.

import fs from 'node:fs';
import path from 'node:path';
import type { Document } from 'yaml';
import { statOrNothing } from '../base/files.js';
import { folderOf } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { Refusal } from '../base/problem.js';
import { sourceOf } from '../base/source.js';
import { count } from '../base/text.js';
import { entryAt, findCommit, readEntry, readFile } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import type { FileContent } from '../git/snapshot.js';
import { editTree } from '../git/snapshot.js';
import { listSubmodules } from '../git/submodules.js';
import { listProofs, testCopyOf } from '../protocol/ledger.js';
import { parsePlace } from '../protocol/place.js';
import { isPlanning } from '../protocol/plan.js';
import { findTestPathFault } from '../protocol/rules/format.js';
import { passes } from '../protocol/rules/trials.js';
import { listUnread } from '../protocol/unread.js';
import type { DueTurn } from '../record/branch-state.js';
import { findDiffBase } from '../record/diff-base.js';
import { readWorkFile } from '../record/work-file.js';
import type { Evidence, RaisedObjection, Turn } from '../schema/types.js';
import { quoteOutput } from '../seat/trials.js';
import { fillDraft } from '../turns/complete.js';
import { editDraft } from '../turns/draft.js';
import { judgeProposal } from './accept.js';
import { subjectOfTurn } from './checks.js';
import { propose, readDraftFile, writeFiles } from './draft.js';
import type { Run } from './run.js';
import { interruption } from './stop.js';
import type { Target } from './target.js';

interface Sitting {
  run: Run;
  due: DueTurn;
  seat: Repo;
  /** At the last attempt, a place or a proof that is still wrong is dropped, so that its objection is not lost. */
  isLast: boolean;
  signal?: AbortSignal;
}

type Entries = 'objections' | 'rulings';

/** Each objection and ruling, with its path in the turn's fields. */
const listEntries = (turn: Turn) =>
  (['objections', 'rulings'] as Entries[]).flatMap((key) =>
    (turn[key] ?? []).map((entry, index) => ({ ...(entry as Partial<RaisedObjection>), at: [key, index] })),
  );

const countLines = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1').replace(/\n$/, '').split('\n').length;

/** Why a place is neither in the work nor in the base, if so. */
async function findPlaceFault({ run: { repo }, due, seat }: Sitting, where: string): Promise<string | undefined> {
  const { file = '', line = 0 } = parsePlace(where);
  const name = file.replace(/\/$/, '');
  const base = await findCommit(repo, (await findDiffBase(repo, due.head.id)) ?? due.head.id);
  const entries = [await entryAt(repo, due.head.tree, name), await entryAt(repo, base?.tree, name)];
  const sizes: number[] = [];
  for (const entry of entries) if (entry) sizes.push(countLines((await readEntry(repo, entry, name)).bytes));
  // Only the seat has a submodule's files, and what a filter makes of a file.
  const isInSubmodule = [...listSubmodules(repo, due.head.id).keys()].some((folder) => name.startsWith(`${folder}/`));
  const place = path.join(seat.root, name);
  if ((entries[0] || isInSubmodule) && statOrNothing(place)?.isFile()) sizes.push(countLines(fs.readFileSync(place)));
  if (sizes.length === 0) return `there is no file ${name}`;
  return line > Math.max(...sizes) ? `${name} has ${count(Math.max(...sizes), 'line')}` : undefined;
}

/** The draft with its places checked, its tests beside their proofs, and no approval of what was not read. */
async function checkEntries(sitting: Sitting, tree: string): Promise<string> {
  const { run, due, seat, isLast } = sitting;
  const { repo } = run;
  const folder = folderOf(due.dispute.name);
  const { text } = await readDraftFile(repo, due, tree);
  const source = sourceOf(due.file, text.replaceAll(`${seat.root}/`, '').replaceAll(`${repo.root}/`, ''));
  const { turn } = fillDraft(due, source);
  const files: Record<string, FileContent> = {};
  const edits: ((fields: Document) => unknown)[] = [];
  const problems: Problem[] = [];
  for (const { id, where, detail, proof, test, at } of listEntries(turn)) {
    const fault = where && !isPlanning(due.ledger) && (await findPlaceFault(sitting, where));
    if (fault && isLast) {
      const said = [detail?.trim(), `(It named ${where}, but ${fault}.)`].filter(Boolean).join('\n');
      edits.push((fields) => fields.deleteIn([...at, 'where']) && fields.setIn([...at, 'detail'], said));
    } else if (fault) {
      const fix = 'write a path from the root and a line, as in `where: src/total.js:12`, or leave `where` out';
      problems.push({ rule: 'format', message: `${id} is at ${where}, but ${fault}`, file: due.file, fix });
    }
    if (!proof || !test || findTestPathFault(test, due.config)) continue;
    const written = (await entryAt(repo, due.head.tree, test)) ? undefined : readWorkFile(seat, test);
    if (written) files[`${folder}/${testCopyOf(proof)}`] = { bytes: written.bytes };
    else
      problems.push({
        rule: 'format',
        message: `the test of ${id} is no new file`,
        file: test,
        fix: 'write it there, or drop `test`',
      });
  }
  if (problems.length) throw new Refusal(problems);
  if (turn.verdict === 'approve' && listUnread(due.ledger, turn).length)
    edits.push((fields) => fields.delete('verdict'));
  const bytes = editDraft(source, (fields) => edits.map((edit) => edit(fields))) as string;
  return editTree(repo, tree, { ...files, [due.file]: { bytes } });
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

/** A proof that names the seat would go on testing the approver's copy of the code, whatever the writer does. */
async function namesSeat({ run, seat }: Sitting, tree: string, file: string): Promise<boolean> {
  return Buffer.from((await readFile(run.repo, tree, file))?.bytes ?? []).includes(seat.root);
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
  const tree = await checkEntries(sitting, given);
  const { trials } = await judgeProposal(repo, target, due, await propose(repo, due, { tree, merging: [] }));
  const raised = trials.flatMap((trial) => (trial.rule === 'proof' && trial.when === 'raised' ? [trial] : []));
  const subject = { ...subjectOfTurn(due), tree, signal };
  const [notes, problems, unfit] = [[] as string[], [] as Problem[], [] as string[]];
  for (const trial of raised) {
    const fix = 'use paths from the root of the repository, and $DISPUT_PROOFS for its helpers';
    const answer = (await namesSeat(sitting, tree, trial.file))
      ? {
          notes: [],
          problems: [{ rule: 'proof' as const, message: 'the proof names your seat', file: trial.file, fix }],
        }
      : await checks.judge(subject, [trial]);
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
    const result = await checks.tryAtBase(subject, trial);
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
      if (proof) fields.setIn([...at, 'evidence'], evidence.get(proof));
      else fields.deleteIn([...at, 'evidence']);
    }
  }) as string;
  return { tree: await writeFiles(repo, tree, { [due.file]: text }), notes };
}
