import type { Problem } from '../../base/problem.js';
import { plain, shortId } from '../../base/text.js';
import type { LintReport, Warning } from '../../lint/report.js';
import { describeSignatures, listToVouch, verdictOf } from './text.js';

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
