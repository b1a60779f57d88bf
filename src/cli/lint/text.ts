import { groupBy } from '../../base/batches.js';
import { CONFIG } from '../../base/paths.js';
import { formatProblems, type Problem } from '../../base/problem.js';
import { count, indent, listOf, oneLine, shortId } from '../../base/text.js';
import type { ConfigChange, DisputeReport, LintReport, TurnByWhom, UserTurn, Warning } from '../../lint/report.js';
import { countTurns } from '../../protocol/moves.js';
import { describeFlag } from '../../record/flags/index.js';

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

export const describeSignatures = ({ name, proven, declared }: DisputeReport): string =>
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
export const listToVouch = ({ disputes, flags, userTurns, configChanges }: LintReport): string[] =>
  [
    ...disputes.flatMap(describeToVouch),
    ...flags.map(describeFlag),
    ...configChanges.map(describeConfigChange),
    ...userTurns.map(describeUserTurn),
  ].map(oneLine);

/** Holds no text from the repository. */
export function verdictOf({ problems, warnings, commits, trials }: LintReport): string {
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
