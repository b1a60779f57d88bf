// What the rules determine in a turn: who and which it is, `changed`, `next`, and the backlog's tick.

import fs from 'node:fs';
import path from 'node:path';
import { type Document, isMap, isScalar, parseDocument } from 'yaml';
import { orNothing, type Problem, Refusal, type Source, sourceOf, textOf } from '../base/messages.js';
import { BACKLOG, folderOf, isCode } from '../base/paths.js';
import { treeWith } from '../git/commit.js';
import type { Repo } from '../git/repo.js';
import { listChanges, readFile } from '../git/trees.js';
import { indexTree, resolved, stage, uncommitted } from '../git/work-tree.js';
import { listProofs } from '../protocol/ledger.js';
import { listUnread } from '../protocol/next.js';
import { BEFORE_ENDING } from '../protocol/queue.js';
import { roleOf } from '../protocol/roles.js';
import { turnNames } from '../protocol/state.js';
import { backlogAt, openedBacklog, tickItems } from '../record/backlog.js';
import { listPending } from '../record/queue.js';
import { type DueTurn, requireBranch } from '../record/state.js';
import { readWorkFile, writeWorkFile } from '../record/work-file.js';
import { untickedFor } from '../schema/backlog-item.js';
import { frontMatterOf, readTurn } from '../schema/turn.js';
import type { Turn } from '../schema/types.js';
import { type Committing, commitTurn, summarizeTurn, type Wording } from './commit-turn.js';
import { makeSkeleton, nextAfter } from './skeleton.js';

/** A draft with its front matter edited, or undefined if that is not a readable set of fields. */
export function editDraft(
  source: Source,
  edit: (fields: Document) => void,
  dropLines?: Set<string>,
): string | undefined {
  const parts = frontMatterOf(source).value;
  if (!parts) return undefined;
  const kept = parts.yaml.split('\n').filter((line) => !dropLines?.has(line));
  // Under the failsafe schema every value is written back as it was typed.
  const fields = parseDocument(kept.join('\n'), { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
  if (fields.errors.length || !isMap(fields.contents)) return undefined;
  fields.contents.items = fields.contents.items.filter(({ value }) => !isScalar(value) || value.source !== '');
  edit(fields);
  return orNothing(() => `---\n${fields.toString({ lineWidth: 0 })}---\n${parts.body}`);
}

/** Gives the turn that is due the draft that its player wrote for another number, if there is one. */
function renumberDraft(repo: Repo, due: DueTurn): boolean {
  const folder = folderOf(due.dispute.name);
  const place = (file: string) => path.join(repo.root, file);
  if (readWorkFile(repo, due.file) || !fs.existsSync(place(folder))) return false;
  const committed = due.dispute.turns.map(({ file }) => file);
  const stale = turnNames(fs.readdirSync(place(folder)))
    .filter((name) => name.replace(/^\d+/, '') === path.basename(due.file).replace(/^\d+/, ''))
    .map((name) => `${folder}/${name}`)
    .findLast((file) => !committed.includes(file) && fs.lstatSync(place(file)).isFile());
  if (!stale) return false;
  const wasStaged = uncommitted(repo).staged.includes(stale);
  fs.renameSync(place(stale), place(due.file));
  const saved = fs.readFileSync(place(due.file), 'latin1');
  const renumbered = saved.replace(/^(turn[ \t]*:[ \t]*)\d+/m, `$1${due.number}`);
  writeWorkFile(repo, due.file, Buffer.from(renumbered, 'latin1'));
  if (wasStaged) stage(repo, [stale, due.file]);
  return true;
}

/** Makes sure that the turn that is due has a draft, and never overwrites one. */
export function prepareDraft(repo: Repo, due: DueTurn): 'renumbered' | 'kept' | 'written' {
  if (renumberDraft(repo, due)) return 'renumbered';
  if (readWorkFile(repo, due.file)) return 'kept';
  writeWorkFile(repo, due.file, makeSkeleton(due));
  return 'written';
}

/** A draft that leaves something unread with no excuse cannot approve. */
export function setUnread(fields: Document, { ledger }: DueTurn, unread: string[]): void {
  if (unread.length) fields.set('unread', fields.createNode(unread));
  else fields.delete('unread');
  if (listUnread(ledger, { unread }).length && /approve/i.test(String(fields.get('verdict')))) fields.delete('verdict');
}

// `disput turn --finish` by hand, in one's own work tree.

/** Commits the turn that is due, with every change to a tracked file and the new files that belong to it. A refusal changes nothing. */
export async function finishTurn(repo: Repo, due: DueTurn, options: Committing = {}): Promise<void> {
  requireBranch(due);
  renumberDraft(repo, due);
  const draft = requireDraft(due, readWorkFile(repo, due.file));
  const { turn } = fillDraft(due, draft, { changed: false });
  const { unstaged, untracked } = resolved(uncommitted(repo));
  // Git may ignore a proof, as it does any `*.sh` in some projects.
  const proofs = listProofs(turn).map((proof) => `${folderOf(due.dispute.name)}/${proof}`);
  const add = [
    ...unstaged,
    ...untracked.filter(belongsTo(due, turn)),
    ...proofs.filter((proof) => readWorkFile(repo, proof)),
  ];
  const { write, summary, prefix } = await completeTurn(repo, due, treeWith(repo, indexTree(repo), add), draft);
  await commitTurn(repo, { head: due.head, subject: summary, prefix, write, add }, options).catch((error) => {
    throw locateInDraft(error, write[due.file] ?? '', draft);
  });
}

/** The draft with these fields set, its identity filled in where it is missing, and the skeleton's hints removed. */
export function fillDraft(
  due: DueTurn,
  draft: Source,
  fields: Record<string, unknown> = {},
): { text: string; turn: Turn } {
  const { number, player } = due;
  const defaults = { turn: number, participant: player?.name ?? 'user', role: player?.role ?? 'user', next: due.next };
  const edit = (document: Document) => {
    for (const [key, value] of Object.entries(defaults)) if (!document.has(key)) document.set(key, String(value));
    for (const [key, value] of Object.entries(fields)) document.set(key, document.createNode(String(value)));
  };
  const hints = new Set(makeSkeleton(due).match(/^ *#.*/gm));
  const text = editDraft(draft, edit, hints);
  const { turn } = readTurn(text === undefined ? draft : sourceOf(draft.file, text));
  if (text === undefined || !turn) throw new Refusal(readTurn(draft).problems);
  return { text, turn };
}

/** The refusal of a completed text, with its lines as the draft has them. */
export function locateInDraft(error: unknown, text: string, draft: Source | undefined): unknown {
  if (!(error instanceof Refusal) || !draft) return error;
  const linesOf = (all = '') => all.split('\n').map((line) => line.trim());
  const locate = (problem: Problem): Problem => {
    if (problem.file !== draft.file || !problem.line) return problem;
    const upTo = linesOf(text).slice(0, problem.line);
    const rank = upTo.filter((line) => line === upTo.at(-1)).length;
    const alike = linesOf(textOf(draft).value).flatMap((line, index) => (line === upTo.at(-1) ? [index + 1] : []));
    return { ...problem, line: alike[rank - 1] };
  };
  return new Refusal(error.problems.map(locate));
}

export function requireDraft(due: DueTurn, draft: Source | undefined): Source {
  if (draft) return draft;
  const fix = 'write it: `disput turn` gives its skeleton';
  throw new Refusal([{ rule: 'turn-file', message: `turn ${due.number} has no file`, file: due.file, fix }]);
}

/** Tells whether a new file goes with a turn: a writer's code, and the turn's own file, proofs and backlog. */
export function belongsTo(due: DueTurn, turn: Turn): (file: string) => boolean {
  const writes = !roleOf(due.config, due.next)?.approves;
  const proofs = listProofs(turn).length ? [`${folderOf(due.dispute.name)}/proofs/`] : [];
  return (file) =>
    isCode(file) ? writes : file === due.file || file === BACKLOG || proofs.some((folder) => file.startsWith(folder));
}

interface Completion extends Pick<Wording, 'summary' | 'prefix'> {
  /** The files to put into the tree, by path. */
  write: Record<string, string>;
}

/** Completes the turn that is due. `tree` is what its commit is to hold. */
export async function completeTurn(repo: Repo, due: DueTurn, tree: string, draft: Source): Promise<Completion> {
  const { head, file, player, ledger, dispute } = due;
  const { turn } = fillDraft(due, draft, { changed: false });
  const changed = (await listChanges(repo, tree, [head.tree])).some(({ path }) => isCode(path));
  const byRule = !player || turn.next === 'USER' ? turn.next : nextAfter(due, { ...turn, changed });
  const waits = player && byRule === 'DONE' && listPending(repo, dispute).length > 0;
  const next = waits ? 'USER' : byRule;
  const write = { [file]: fillDraft(due, draft, { changed, next, ...(waits && { question: BEFORE_ENDING }) }).text };
  const items = (player && next === 'DONE' && (await backlogAt(repo, tree)).value) || [];
  const done = items.length
    ? untickedFor(items, ledger.turns[0], await openedBacklog(repo, head.id, dispute.name))
    : [];
  const backlog = done.length ? await readFile(repo, tree, BACKLOG) : undefined;
  return {
    write: { ...write, ...(backlog && (await tickItems(backlog, done))) },
    ...summarizeTurn({ ...turn, changed }, ledger),
  };
}
