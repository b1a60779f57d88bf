import { groupBy } from '../base/async.js';
import { count, formatProblems, indent, listOf, oneLine, type Problem, plain, shortId } from '../base/messages.js';
import { CONFIG } from '../base/paths.js';
import type { ConfigChange, DisputeReport, LintReport, TurnByWhom, UserTurn, Warning } from '../lint/report.js';
import { countTurns } from '../protocol/ledger.js';
import { describeFlag } from '../record/flags/index.js';

function quote(text: string): string {
  const characters = [...oneLine(text)];
  return `"${characters.slice(0, 100).join('')}${characters.length > 100 ? '...' : ''}"`;
}

const describeDispute = ({ name, task, outcome, turn, landed }: DisputeReport): string =>
  `${name}${task ? ` ${quote(task)}` : ''}: ${outcome}, ${countTurns(turn)}${landed ? `, landed as ${shortId(landed)}` : ''}`;

function listPlayed(turns: TurnByWhom[]): string {
  const played = [...groupBy(turns, ({ participant }) => participant)];
  return played.map(([name, own]) => `${name} (${own.map(({ turn }) => turn).join(', ')})`).join(', ');
}

const describeSignatures = ({ name, proven, declared }: DisputeReport): string =>
  `${name}: proven by a key: ${listPlayed(proven) || 'no turn'}; only declared: ${listPlayed(declared) || 'no turn'}`;

const describeToVouch = ({ name, protectedPaths, substitutes }: DisputeReport): string[] => [
  ...(protectedPaths ? [`protected paths changed in ${name}: ${protectedPaths.join(', ')}`] : []),
  ...substitutes.map(
    ({ turn, participant, player }) =>
      `turn ${turn} of ${name} was not played by the config's ${participant}, but by: ${player}`,
  ),
];

const describeUserTurn = ({ commit, file, text, code, merges, rulings }: UserTurn): string =>
  [
    `user's turn ${shortId(commit)} ${file} ${quote(text)}`,
    ...rulings,
    ...merges.map((id) => `merges ${shortId(id)}`),
    ...(code.length ? [`changes ${listOf(code)}`] : []),
  ].join('; ');

const describeConfigChange = ({ commit, subject }: ConfigChange): string =>
  `config change ${shortId(commit)} ${CONFIG} ${quote(subject)}`;

/** What no rule can judge, a line each. */
const listToVouch = ({ disputes, flags, userTurns, configChanges }: LintReport): string[] =>
  [
    ...disputes.flatMap(describeToVouch),
    ...flags.map(describeFlag),
    ...configChanges.map(describeConfigChange),
    ...userTurns.map(describeUserTurn),
  ].map(oneLine);

/** Holds no text from the repository. */
function verdictOf({ problems, warnings, commits, trials }: LintReport): string {
  const done = [`${count(commits, 'commit')} replayed`];
  if (trials.length) done.push(`checks and proofs run: ${trials.length}`);
  if (warnings.length) done.push(count(warnings.length, 'warning'));
  return `${problems.length ? count(problems.length, 'problem') : 'ok'}: ${done.join(', ')}`;
}

function describeWarning({ message, file, line, commit, fix }: Warning): string {
  const place = [file && `in ${file}${line ? `:${line}` : ''}`, commit && `at commit ${shortId(commit)}`];
  const detail = [place.filter(Boolean).join(' '), fix].filter(Boolean).join(', ');
  return `disput: warning: ${oneLine(message)}${detail && `\n${indent(oneLine(detail))}`}`;
}

const COMMITTED = `disput: a fault that is committed stays in the branch's history
  to go on, take the files to a new branch without these commits, and have them reviewed: \`disput review\``;

const isCommitted = ({ commit, rule }: Problem) => commit && rule !== 'require-done' && rule !== 'signature';

const section = (title: string, lines: string[]) =>
  lines.length ? [title, ...lines.map((line) => indent(oneLine(line)))] : [];

export const asText = (report: LintReport): string =>
  [
    ...section('disputes:', report.disputes.map(describeDispute)),
    ...section('who played which turn:', report.disputes.map(describeSignatures)),
    ...section('for a person to vouch for:', listToVouch(report)),
    ...report.warnings.map(describeWarning),
    ...(report.problems.length ? [formatProblems(report.problems)] : []),
    ...(report.problems.some(isCommitted) ? [COMMITTED] : []),
    verdictOf(report),
  ].join('\n');

// GitHub's runner reads a command a line, and undoes these escapes: three in a message, five in a property.
const message = (text: string) => plain(text).replace(/[%\r\n]/g, encodeURIComponent);
const property = (text: string) => plain(text).replace(/[%\r\n:,]/g, encodeURIComponent);

/** GitHub shows ten annotations of each level for a step, and cuts each at 4,096 characters. */
const MOST = 10;
const LONGEST = 4000;

type Level = 'error' | 'warning' | 'notice';

/** A message that is too long is cut, so that the way on stays whole. */
export function annotation(level: Level, title: string, finding: Warning): string {
  const { file, line, commit, fix } = finding;
  const properties = [file && `file=${property(file)}`, line && `line=${line}`, `title=${property(title)}`];
  const end = [commit && `at commit ${shortId(commit)}`, fix].filter(Boolean);
  const room = Math.max(LONGEST / 4, LONGEST - end.join('\n').length);
  const start = finding.message.length > room ? `${finding.message.slice(0, room)}…` : finding.message;
  return `::${level} ${properties.filter(Boolean).join(',')}::${message([start, ...end].join('\n'))}`;
}

export const annotateProblem = (problem: Problem): string => annotation('error', `disput [${problem.rule}]`, problem);

/** Where there are too many, the last one that GitHub shows says so. */
function withRest(level: Level, all: string[]): string[] {
  const rest = { message: `${all.length - MOST + 1} more are in the log of this step` };
  return all.length > MOST ? all.toSpliced(MOST - 1, 0, annotation(level, 'disput', rest)) : all;
}

/** As many lines to an annotation as fit. */
function joinNotices(title: string, lines: string[]): string[] {
  const texts: string[] = [];
  for (const line of lines) {
    const hasRoom = (texts.at(-1)?.length ?? LONGEST) + line.length < LONGEST;
    texts.push(hasRoom ? `${texts.pop()}\n${line}` : line);
  }
  return texts.map((text) => annotation('notice', title, { message: text }));
}

/** Text from the repository appears only inside annotations, where it cannot become a workflow command. */
export function asAnnotations(report: LintReport): string {
  const signed = report.disputes.filter(({ proven }) => proven.length).map(describeSignatures);
  const errors = report.problems.map(annotateProblem);
  const warnings = report.warnings.map((warning) => annotation('warning', 'disput', warning));
  return [
    ...withRest('error', errors),
    ...withRest('warning', warnings),
    ...withRest('notice', [
      ...joinNotices('A person must vouch for this', listToVouch(report)),
      ...joinNotices('Signed turns', signed),
    ]),
    verdictOf(report),
  ].join('\n');
}
