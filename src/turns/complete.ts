// What the rules determine in a turn: who and which it is, `changed`, `next`, and the backlog's tick.

import type { Document } from 'yaml';
import { BACKLOG, folderOf, isCode } from '../base/paths.js';
import type { Problem } from '../base/problem.js';
import { Refusal } from '../base/problem.js';
import type { Source } from '../base/source.js';
import { sourceOf, textOf } from '../base/source.js';
import { listChanges } from '../git/changes.js';
import { readFile } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { listProofs } from '../protocol/ledger.js';
import { BEFORE_ENDING } from '../protocol/queue.js';
import { roleOf } from '../protocol/roles.js';
import { backlogAt, openedBacklog } from '../record/backlog.js';
import type { DueTurn } from '../record/branch-state.js';
import { listPending } from '../record/queue.js';
import { tickItems } from '../record/saved-backlog.js';
import { untickedFor } from '../schema/backlog-item.js';
import { readTurn } from '../schema/turn.js';
import type { Turn } from '../schema/types.js';
import type { Wording } from './commit-message.js';
import { editDraft } from './draft.js';
import { makeSkeleton, nextAfter } from './skeleton.js';
import { summarizeTurn } from './summary.js';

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
