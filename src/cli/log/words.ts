import { groupBy } from '../../base/async.js';
import { clip, count, dollars, joinPieces, listOf, oneLine, type Problem, plain } from '../../base/messages.js';
import { countTurns, isWaived } from '../../protocol/ledger.js';
import { type CodePlace, parsePlace } from '../../protocol/place.js';
import { isFixed } from '../../protocol/stats.js';
import { describeFlag } from '../../record/flags/index.js';
import type { EarlierWork, LogReport, ReportedTurn, Thread } from './report.js';

// Reports show faults. Objections that `same` links are one fault.

/** The first objection of the highest severity, with the others to the same fault. */
export type Fault = Thread & CodePlace & { repeats: Thread[] };

const bySeverity = (a: Thread, b: Thread) => Number(a.severity === 'minor') - Number(b.severity === 'minor');

/** In the order in which they were raised. */
export function groupFaults(objections: Thread[]): Fault[] {
  return [...groupBy(objections, ({ fault }) => fault).values()].map((group) => {
    const [first, ...repeats] = group.sort(bySeverity) as [Thread, ...Thread[]];
    return { ...first, ...parsePlace(first.where), repeats };
  });
}

/** Those that are not closed: the worst first, then by place. One without a place comes after those that have one. */
export const listFaults = (objections: Thread[]): Fault[] =>
  groupFaults(objections.filter(({ state }) => state !== 'closed')).sort(
    (a, b) =>
      bySeverity(a, b) ||
      Number(!a.file) - Number(!b.file) ||
      (a.file ?? '').localeCompare(b.file ?? '', 'en') ||
      (a.line ?? 0) - (b.line ?? 0),
  );

/**
 * What a forge makes a link, a mention or a closed issue of, with no markup at all. Backslashes do not stop it.
 * The bounds keep a very long word from costing its square.
 */
const LIVE = [
  /(?:(?:[a-z]{1,100}:)?\/\/|www\.)(?:[\w./?=&%+~@#-]*[\w/])?/,
  /[\w.+-]{0,100}@(?:[\w./-]*\w)?/,
  /(?:[\w.-]{1,100}\/[\w.-]{1,100})?[#!]\d+/,
  /gh-\d+/,
].map(({ source }) => source);
const LIVE_PARTS = new RegExp(`(${LIVE.join('|')})`, 'i');

/** A description often becomes a commit message, where a code span protects nothing. */
const LIVE_AS_RAW_TEXT = /[#!]\d|gh-\d|:\/\/|<[^\s\d=]|\]\(|(?:^|\s)@/i;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '`': '&grave;' };
const escaped = (text: string) => text.replace(/[&<>`\\*_[\]~|$#]/g, (each) => ENTITIES[each] ?? `\\${each}`);

const prose = (text: string) =>
  text
    .split(LIVE_PARTS)
    .map((part, index) => (index % 2 ? `\`${part}\`` : escaped(part)))
    .join('');

/** One line of Markdown that shows `text` and does nothing else. It must follow other words, never begin a block. */
export const inert = (text: string, length = 600): string =>
  clip(line(text), length)
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 && !LIVE_AS_RAW_TEXT.test(part) ? part : prose(part)))
    .join('')
    .replaceAll('``', '` `');

/** The most commits of a base that a report names. */
const BASE_COMMITS = 20;

export const line = (text: string): string => oneLine(plain(text));
export const commitLabel = (id: string): string => id.slice(0, 8);
export const moment = (date: Date): string => `${date.toJSON()?.slice(0, 16).replace('T', ' ') ?? '?'} UTC`;

/** Code with its control characters spelled out. Dropping them, as `plain` does, would hide what the code holds. */
export const visible = (code: string): string =>
  code
    .replace(/\r(?=\n|$)/g, '')
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const titleOf = ({ task, dispute }: LogReport): string => line(task ?? dispute);

/** What follows the outcome. */
export function detailOf({ outcome, next, turn, turns, objections, kept, landed }: LogReport): string {
  const left = objections.filter(({ state }) => state !== 'closed').length;
  const closed = left ? `, ${left} not closed` : objections.length > 1 ? ', all closed' : ', closed';
  const raised = objections.length ? count(objections.length, 'objection') + closed : 'no objection';
  const place = landed ? `; landed as ${commitLabel(landed)}` : kept === 'review' ? '; a review' : '';
  const figures = `${countTurns(turn)}; ${raised}${place}`;
  if (outcome === 'open') return `${next === 'USER' ? 'waiting for the user' : `${next} plays next`}; ${figures}`;
  if (outcome === 'broken') return `the record bears out no outcome; ${figures}`;
  if (outcome !== 'approved') return figures;
  const approvers = new Set(turns.filter(({ verdict }) => verdict === 'approve').map((turn) => turn.participant));
  return `by ${[...approvers].join(', ')}; ${figures}`;
}

export function baseSentence({ commit, commits }: EarlierWork): string {
  const since = `since ${commitLabel(commit)}`;
  if (commits) return `${count(commits.length, 'earlier commit')} under review, ${since}`;
  return `earlier commits under review, ${since}; this clone does not have them as they were`;
}

export function listBaseCommits({ commits }: EarlierWork): string[] {
  const all = (commits ?? []).map(({ commit, subject }) => `${commitLabel(commit)} ${line(subject)}`);
  return all.length > BASE_COMMITS ? [...all.slice(0, BASE_COMMITS), `and ${all.length - BASE_COMMITS} more`] : all;
}

/** What a turn did, in a word or two. */
export function deedOf({ turn, participant, next, verdict, changed, answers, planning }: ReportedTurn): string {
  if (participant === 'user') return turn === 0 ? 'opens' : next === 'DONE' ? 'ends it' : 'decides';
  if (verdict) return `${verdict}s`;
  if (changed) return 'changes code';
  if (next === 'USER') return 'asks';
  if (planning) return 'plans';
  return answers?.length ? 'answers' : 'comments';
}

/** What bears out a fix. Nothing, unless the objection's latest answer is a `fixed` that was not rejected. */
export function gradeFix(objection: Thread): 'proved' | 'on trust' | undefined {
  if (objection.proved) return 'proved';
  return isFixed(objection) ? 'on trust' : undefined;
}

const EVIDENCE = {
  regression: 'regression: its proof passes on the base',
  failing: 'failing: its proof fails on the base too',
  read: 'read: it has no proof',
};

/** Empty for a proof that was never run on the base. */
export const describeEvidence = ({ evidence }: Pick<Thread, 'evidence'>): string =>
  evidence ? EVIDENCE[evidence] : '';

/** What an approval covers, a line each. Nothing for a dispute that is not approved. */
export function describeCover({ covers }: LogReport, untracked: string[] = []): string[] {
  if (!covers) return [];
  const { files, checks, proved, onTrust } = covers;
  const leftOut = [...covers.leftOut, ...untracked.map((path) => ({ path, why: 'untracked' }))];
  const named = (names: string[]) =>
    names.slice(0, 20).join(', ') + (names.length > 20 ? ` and ${names.length - 20} more` : '');
  return [
    files && `covers ${count(files.length, 'file')}${files.length ? `: ${listOf(files)}` : ''}`,
    leftOut.length > 0 && `left out: ${named(leftOut.map(({ path, why }) => `${path} (${why})`))}`,
    checks.length ? `checks that passed: ${checks.join('; ')}` : 'no checks',
    proved.length > 0 && `fixes proved: ${proved.join(', ')}`,
    onTrust.length > 0 && `fixes taken on trust: ${onTrust.join(', ')}`,
  ].flatMap((each) => (each ? line(each) : []));
}

/** Who really played a turn and at what cost, as far as its seal says. */
export function describeSeal({ agent, player, model, usage }: ReportedTurn): string {
  const spent = [usage?.usd != null && dollars(usage.usd), usage?.seconds != null && `${Math.round(usage.seconds)} s`];
  return line(joinPieces([player ? `${agent} (${player})` : agent, model, ...spent], ', '));
}

export const FLAGS_TITLE = 'Changes to tests and checks';

/** The flags, a line each, up to a number that a reader can take. */
export function listFlags({ flags }: LogReport, most = 50): string[] {
  const lines = (flags ?? []).map((flag) => line(describeFlag(flag)));
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more: see --json`] : lines;
}

/** What became of an objection: its state, or once it is closed, on what terms. */
export function fateOf(objection: Thread): string {
  if (objection.state !== 'closed') return objection.state;
  if (isWaived(objection)) return 'waived';
  const last = objection.thread.findLast(({ says }) => says !== 'closed')?.says;
  return last === undefined || last === 'upheld' ? 'closed' : `${last}, closed`;
}

export const problemText = ({ file, line: number, commit = '', message }: Problem): string =>
  line(`${file?.split('/').at(-1) ?? `commit ${commitLabel(commit)}`}${number ? `:${number}` : ''}: ${message}`);

export const NO_SCRIPT = 'its file is missing, or over 1 MB';
