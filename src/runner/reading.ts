// An approver may need several starts for one turn: for the parts of a large change, for what it left unread, and to name
// the objections that repeat another approver's.

import type { Source } from '../base/source.js';
import { listOf } from '../base/text.js';
import type { Briefing } from '../brief/facts.js';
import { planParts } from '../brief/parts.js';
import { listRoundSoFar } from '../protocol/panel.js';
import { parsePlace } from '../protocol/place.js';
import { approvers, writers } from '../protocol/roles.js';
import { listUnread } from '../protocol/unread.js';
import type { DueTurn } from '../record/branch-state.js';
import { readWorkFile } from '../record/work-file.js';
import type { Participant, RaisedObjection } from '../schema/types.js';
import { editDraft } from '../turns/draft.js';
import { findKeptDraft, keepDraft, readDraftFile, writeFiles } from './draft.js';
import type { Table } from './play.js';
import { Play } from './play.js';
import { joinDrafts } from './renumber.js';
import type { Run } from './run.js';
import type { Draft } from './state.js';
import { interruption } from './stop.js';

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
function readParts(table: Table, { due, name }: Play, parts: string[][], now: DueTurn): Promise<Draft[]> {
  const { run, target } = table;
  const player = due.player as Participant;
  const all = approvers(due.config);
  const read = async (files: string[], index: number) => {
    const part = { number: index + 1, of: parts.length, files };
    const seat = all.findIndex((each) => each.name === name) + 1 + part.number * all.length;
    const play = new Play(table, due, `${name}.${part.number}`, seat);
    const draft = (await findKeptDraft(run.repo, target, play.name, player, now)) ?? (await play.untilDraft({ part }));
    await keepDraft(run.repo, target, play.name, player, draft);
    return draft;
  };
  return finishAll(run, parts.map(read));
}

/** An approver's draft, joined from all its starts. `isFirst` is false once a draft of this turn has been refused. */
export async function readWork(table: Table, play: Play, now: DueTurn, isFirst: boolean): Promise<Draft> {
  const { repo } = table.run;
  const { due, attempts } = play;
  const parts = isFirst ? await planParts(repo, due) : [];
  const drafts = parts.length ? await readParts(table, play, parts, now) : [];
  const turnOf = async ({ tree }: Draft) => (await readDraftFile(repo, due, tree)).turn;
  const ofParts = await Promise.all(drafts.map(turnOf));
  const partsFound = parts.length ? ofParts.flatMap(({ objections = [] }) => objections) : undefined;
  let leftByParts = ofParts.flatMap(({ unread = [] }) => unread);
  for (let briefing: Briefing = { partsFound }; ; leftByParts = []) {
    const draft = await play.untilDraft(briefing);
    const { question, unread: left = [] } = await turnOf(draft);
    const listed = [...new Set([...leftByParts, ...left])];
    const unread = listUnread(due.ledger, { unread: listed });
    drafts.push(draft);
    if (unread.length === 0 || question || attempts.isLast) return joinDrafts(repo, due, drafts, listed);
    await play.fail(`it has not read ${listOf(unread)}`);
    briefing = { unread };
  }
}

/** By an objection's id, what a draft's `same` names, however wrong the rest of it is. */
function listSameFields(draft: Source): Map<string, string> {
  let objections: unknown;
  editDraft(draft, (fields) => (objections = fields.toJS().objections));
  const idOf = (text: unknown) => String(text).trim().toUpperCase();
  return new Map(Array.isArray(objections) ? objections.map((each) => [idOf(each?.id), idOf(each?.same)]) : []);
}

/**
 * Starts an approver once more if it objects in a file where an earlier one of the round did, and takes only the `same`
 * fields that it adds. `draft` has its final numbers, for `due`.
 */
export async function nameRepeats({ run }: Table, play: Play, due: DueTurn, draft: Draft): Promise<Draft> {
  const { repo } = run;
  const { source, turn } = await readDraftFile(repo, due, draft.tree);
  const own = turn.objections ?? [];
  const round = listRoundSoFar(due.ledger, due.config).map((each) => each.turn);
  const writerOf = ({ to }: RaisedObjection) => to ?? writers(due.config)[0]?.name;
  const mayRepeat = (mine: RaisedObjection, theirs: RaisedObjection) =>
    !mine.same && writerOf(mine) === writerOf(theirs);
  const fileOf = ({ where }: RaisedObjection) => parsePlace(where).file;
  const open = due.ledger.objections.filter((each) => each.state === 'open' && round.includes(each.turn));
  const earlier = open.filter((theirs) =>
    own.some((mine) => mayRepeat(mine, theirs) && fileOf(mine) && fileOf(mine) === fileOf(theirs)),
  );
  if (earlier.length === 0 || due.config.order !== 'panel') return draft;

  play.reseat(due, draft.tree);
  const { usage, seconds } = play.attempts;
  // A draft from an earlier run brings its own amounts.
  if (usage !== draft.usage) Object.assign(usage, draft.usage);
  play.attempts.feedback = undefined;
  const { seat } = await play.start({ repeats: { earlier: open, own } });
  if (run.signal.aborted) throw interruption();
  const written = readWorkFile(seat, due.file);
  const said = written ? listSameFields(written) : new Map<string, string>();
  const text = editDraft(source, (fields) => {
    for (const [index, mine] of own.entries()) {
      const theirs = open.find(({ id }) => id === said.get(mine.id));
      if (theirs && mayRepeat(mine, theirs)) fields.setIn(['objections', index, 'same'], theirs.id);
    }
  }) as string;
  const tree = await writeFiles(repo, draft.tree, { [due.file]: text });
  return { ...draft, tree, usage, seconds: draft.seconds + Math.round(play.attempts.seconds - seconds) };
}
