import { joinPieces } from '../../base/messages.js';
import { listMoves } from '../../protocol/ledger.js';
import type { EarlierWork, LogReport, ReportedTurn, Thread } from './report.js';
import * as words from './words.js';
import { type Fault, groupFaults, inert } from './words.js';

/** GitHub refuses a description of more than 65,536 characters. */
const MAX_LENGTH = 60_000;

const section = (title: string, lines: string[]) => (lines.length ? ['', `### ${title}`, '', ...lines] : []);

const items = (texts: string[], start = '', length?: number) => texts.map((text) => `- ${start}${inert(text, length)}`);

function headline(objection: Thread): string {
  const { id, severity, title, where, by, proof, test, evidence } = objection;
  const fate = [words.fateOf(objection), words.gradeFix(objection)].filter(Boolean).join('; ');
  const facts = [severity, `by ${inert(by)}`, where && `at ${inert(where)}`, proof && `proof ${inert(proof.file)}`];
  const more = [test && `test ${inert(test)}`, evidence && `evidence: ${evidence}`];
  return `**${id}** (${fate}) ${inert(title ?? '')} — ${[...facts, ...more].filter(Boolean).join(', ')}`;
}

const remarkLine = ({ turn, participant, says, note }: Thread['thread'][number]) =>
  `- Turn ${turn}, ${inert(participant)} **${says}** it${note ? `: ${inert(note)}` : ''}`;

function faultLines(fault: Fault): string[] {
  const remarks = fault.thread.map(remarkLine);
  return [
    `- ${headline(fault)}`,
    ...(fault.detail ? [`  - Why: ${inert(fault.detail, MAX_LENGTH)}`] : []),
    ...remarks.map((remark) => `  ${remark}`),
    ...fault.repeats.flatMap((repeat) => [
      `  - The same fault: ${headline(repeat)}`,
      ...repeat.thread.map(remarkLine).flatMap((remark) => (remarks.includes(remark) ? [] : `    ${remark}`)),
    ]),
  ];
}

function groupOf({ state, thread, repeats }: Fault): string {
  if (state !== 'closed' || repeats.some((repeat) => repeat.state !== 'closed')) return 'Not closed';
  const last = thread.findLast(({ says }) => says !== 'closed')?.says;
  if (last === 'fixed') return 'What review caught';
  return last === 'disputed' || last === 'deferred' ? 'Disputed or deferred' : 'Waived or closed without a fix';
}

const GROUPS = ['Not closed', 'What review caught', 'Disputed or deferred', 'Waived or closed without a fix'];

function decisionLines(turn: ReportedTurn, index: number, turns: ReportedTurn[]): string[] {
  const question = joinPieces([turn.question, turn.unread?.[0] && `Not read: ${turn.unread.join(', ')}`], ' ');
  if (turn.question || (question && turn.next === 'USER')) {
    const waits = index === turns.length - 1 ? ' (not answered yet)' : '';
    return [`- Turn ${turn.turn}, ${inert(turn.participant)} asked${waits}: ${inert(question)}`];
  }
  if (turn.participant !== 'user' || turn.turn === 0) return [];
  const deeds = listMoves(turn).map(({ id, says }) => `${says} ${id}`);
  if (turn.changed) deeds.push('changed code');
  if (turn.next === 'DONE') deeds.push('ended the dispute');
  return [`- Turn ${turn.turn}, **the user** ${deeds.join(', ') || 'decided'}: ${inert(turn.body, 2000)}`];
}

const baseLines = (base: EarlierWork): string[] => [
  `With ${words.baseSentence(base)}.`,
  ...items(words.listBaseCommits(base)),
];

/** A pull request's description. */
export function markdownOf(report: LogReport): string {
  const { dispute, outcome, base, participants, problems, turns, objections } = report;
  const players = participants.filter(({ name }) => name !== 'user').map(({ name, role }) => `${name} (${role})`);
  const details = turns[0]?.turn === 0 && turns[0].body;

  const faults = groupFaults(objections);
  const whole = [
    `## ${inert(words.titleOf(report))}`,
    '',
    `Outcome: **${outcome}** — ${inert(words.detailOf(report))}.`,
    ...(details ? ['', `Task: ${inert(details, 2000)}`] : []),
    ...(players.length ? ['', `Participants: ${inert(players.join(', '))}.`] : []),
    ...section('The approval', items(words.describeCover(report), '', 4000)),
    ...section('The record is broken', items(problems.map(words.problemText), 'In ')),
    ...section(words.FLAGS_TITLE, items(words.listFlags(report), 'In ')),
    ...section('Earlier work', base ? baseLines(base) : []),
    ...section("The user's decisions", turns.flatMap(decisionLines)),
    ...GROUPS.flatMap((group) =>
      section(group, faults.filter((fault) => groupOf(fault) === group).flatMap(faultLines)),
    ),
  ].join('\n');
  const cut = whole.length > MAX_LENGTH;
  const text = cut ? `${whole.slice(0, whole.lastIndexOf('\n', MAX_LENGTH))}\n\nThe rest is left out here.` : whole;
  return `${text}\n\nThe whole dialogue: ${inert(`\`disput log ${dispute}\``)}`;
}
