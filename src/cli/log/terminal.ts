import { plain } from '../../base/messages.js';
import { pad } from '../../base/paths.js';
import { listMoves } from '../../protocol/ledger.js';
import { colors } from '../command.js';
import type { LogReport, ReportedTurn, Thread } from './report.js';
import * as words from './words.js';
import { groupFaults } from './words.js';

const { bold, cyan, dim, green, red, yellow } = colors;
const { line } = words;

const OUTCOME = { open: cyan, approved: green, 'ended by the user': yellow, broken: red };

/** Behind a bar, no line of an agent's can pass for one of the log's. */
const quoted = (text: string | undefined, margin: string): string[] =>
  text ? text.split('\n').map((each) => `${margin}${dim('│')} ${plain(each)}`.trimEnd()) : [];

function turnLines(turn: ReportedTurn): string[] {
  const { participant, role, commit, date, question, round, unread } = turn;
  const who =
    participant === 'user' ? bold(participant) : `${bold(participant)} (${role}${round ? `, round ${round}` : ''})`;
  const seal = words.describeSeal(turn);
  const when = commit && date ? dim(`  ${words.commitLabel(commit)} ${words.moment(date)}`) : '';
  const moves = listMoves(turn).map(({ id, says }) => `${id} ${says}`);
  return [
    `${yellow(pad(turn.turn))} ${who} ${words.deedOf(turn)} → ${turn.next}${when}`,
    ...(seal ? [`     ${dim(`played by ${seal}`)}`] : []),
    ...(moves.length ? [`     ${moves.join(', ')}`] : []),
    ...quoted(turn.body, '     '),
    ...(unread?.length ? [`     did not read ${line(unread.join(', '))}`] : []),
    ...(question ? ['     asks the user', ...quoted(question, '     ')] : []),
  ];
}

function threadLines(objection: Thread, isRepeat = false): string[] {
  const { id, severity, state, title, detail, where, turn, by, to, proofs, thread, test, testCopy } = objection;
  const margin = '       ';
  const proofLines = (inTurn: number) =>
    proofs
      .filter((proof) => proof.turn === inTurn)
      .flatMap((proof) => [proof, ...(proof.helpers ?? [])])
      .flatMap(({ file, script, helpers }) => [
        `${margin}${helpers ? 'proof' : 'helper'}: ${line(file)}${script === null ? ` (${words.NO_SCRIPT})` : ''}`,
        ...quoted(words.visible(script ?? '').trimEnd(), margin),
      ]);
  const grade = words.gradeFix(objection);
  return [
    `${isRepeat ? `  ${id}, the same fault` : bold(id)} ${(state === 'closed' ? green : red)(`[${severity}, ${state}]`)} ${(isRepeat ? dim : bold)(line(title ?? ''))}`,
    `  ${yellow(pad(turn))} ${by} raised it${to && ` to ${to}`}${where ? `, at ${line(where)}` : ''}`,
    ...quoted(detail?.trimEnd(), margin),
    ...proofLines(turn),
    ...thread.flatMap((remark) => [
      `  ${yellow(pad(remark.turn))} ${remark.participant} ${remark.says} it`,
      ...quoted(remark.note, margin),
      ...proofLines(remark.turn),
    ]),
    ...(objection.evidence ? [`  evidence, ${words.describeEvidence(objection)}`] : []),
    ...(test ? [`  its test, ${line(test)}, is kept as ${line(testCopy ?? '')}`] : []),
    ...(grade ? [`  the fix is ${(objection.proved ? green : yellow)(grade)}`] : []),
  ];
}

export function terminalOf(report: LogReport): string {
  const { dispute, outcome, base, problems, turns, objections } = report;
  const heading = [
    bold(words.titleOf(report)),
    dim(line(dispute)),
    `${OUTCOME[outcome](outcome)}: ${words.detailOf(report)}`,
    ...words.describeCover(report).map((each) => `  ${each}`),
    ...problems.map((problem) => `${red('broken record:')} ${words.problemText(problem)}`),
    ...(base ? [words.baseSentence(base), ...words.listBaseCommits(base).map((each) => `  ${each}`)] : []),
  ];
  const faults = groupFaults(objections).map((fault) => [
    ...threadLines(fault),
    ...fault.repeats.flatMap((repeat) => threadLines(repeat, true)),
  ]);
  const threads = faults.length ? [[bold('Objections')], ...faults] : [];
  const flags = words.listFlags(report).map((flag) => `  ${flag}`);
  const flagged = flags.length ? [[yellow(words.FLAGS_TITLE), ...flags]] : [];
  return [heading, ...flagged, ...turns.map(turnLines), ...threads].map((lines) => lines.join('\n')).join('\n\n');
}
