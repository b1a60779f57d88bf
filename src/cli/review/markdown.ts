// A review in Markdown, for a colleague who has no disput. What agents and programs wrote stays text.

import { count, mask, type Problem, plain, shortId } from '../../base/messages.js';
import type { Thread } from '../log/report.js';
import * as words from '../log/words.js';
import { type Fault, inert, listFaults } from '../log/words.js';
import { type CallFacts, describeScope } from './scope.js';
import type { ReviewResult } from './text.js';

export type Reported = ReviewResult & CallFacts;

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;

const HOW_TO_ANSWER =
  "The request's author answers each fault in its thread. To fix one, push: its proof is run again. If it has no " +
  'proof, resolve its thread after the push. To disagree, reply in its thread.';

const paragraphs = (...all: unknown[]): string => all.flat().filter(Boolean).join('\n\n');

const bullets = (lines: string[]) => lines.map((line) => `- ${inert(line, 2000)}`).join('\n');

/** Indented, not fenced: no text can end the block, and GitLab finds no quick action in it. It must not follow a list. */
const code = (text: string) => words.visible(mask(text)).trimEnd().replace(/^/gm, '    ');

const showOutput = (label: string, output = ''): string => output.trim() && paragraphs(label, code(plain(output)));

/** The rest of a failed check's or proof's advice is about the machine that ran it. */
const showProblem = ({ rule, message, fix = '' }: Problem): string =>
  [message, ...(rule === 'checks' || rule === 'proof' ? (fix.match(/^\| .*/gm) ?? []) : [fix])].join('\n');

/** An agent's prose as a quotation, with its fenced code as code. */
function quote(text = ''): string {
  const prose = (part: string) => part.replace(/^.*$/gm, (line) => `> ${inert(line, 20_000)}`);
  const parts = text.split(/^ *```.*\n([\s\S]*?)^ *```[ \t]*$/m);
  return paragraphs(parts.map((part, index) => (index % 2 ? code(part) : part.trim() && prose(part.trim()))));
}

/** Cut at a line's end, since half a code span would protect nothing. */
export function fitComment(text: string): string {
  if (text.length <= LONGEST_COMMENT) return text;
  return `${text.slice(0, text.lastIndexOf('\n', LONGEST_COMMENT))}\n\n*This comment is too long, and is cut here.*`;
}

function showProof(objection: Thread): string {
  const { id, proof, test, testScript } = objection;
  return paragraphs(
    objection.evidence && `Evidence, ${words.describeEvidence(objection)}.`,
    test && [`The test of ${id}, to be saved as ${inert(test)}:`, code(testScript ?? words.NO_SCRIPT)],
    proof && `The proof of ${id} fails while the fault is there. Run it with \`sh\` from the repository's root:`,
    proof && code(proof.script ?? words.NO_SCRIPT),
    proof?.helpers?.flatMap(({ file, script }) => [
      `It needs ${inert(file.split('/').at(-1) as string)} beside it, and \`DISPUT_PROOFS\` set to their folder:`,
      code(script ?? words.NO_SCRIPT),
    ]),
  );
}

const headline = ({ id, severity, by, where, title = '' }: Thread) =>
  `**${id}** (${severity}, by ${by}) ${inert(title)}${where ? ` — at ${inert(where)}` : ''}`;

/** Empty for an answer that waits for its ruling. */
export function showRuling(objection: Thread, { participant, says, note, proof }: Thread['thread'][number]): string {
  const { id, severity } = objection;
  if (says === 'fixed' || says === 'disputed' || says === 'deferred')
    return severity === 'minor' ? `**${id} is closed**, since it is minor. Its answer: ${says}.` : '';
  const grade = says === 'closed' && words.gradeFix(objection);
  const ruling = `**${id} is ${says}** by ${participant}${grade ? `. The fix is ${grade}` : ''}.`;
  return paragraphs(ruling, quote(note), proof && proof === objection.proof?.file && showProof(objection));
}

export const showStillFailing = (id: string, head: string, output?: string): string =>
  paragraphs(`**The proof of ${id} still fails** at ${shortId(head)}.`, showOutput('It prints:', output));

/** `rulings` is false where each is a comment of its own. */
export const showFault = (fault: Fault, { outputs }: CallFacts, rulings = true): string =>
  paragraphs(
    [fault, ...fault.repeats].flatMap((each) => [
      `${each === fault ? '' : 'The same fault: '}${headline(each)}`,
      quote(each.detail),
      showProof(each),
      showOutput('It prints:', outputs[each.id]),
      ...(rulings ? each.thread.map((said) => showRuling(each, { ...said, proof: undefined })) : []),
    ]),
  );

/** With the request's `head` it is the summary there, in which each fault has one line. */
export function reviewAsMarkdown(result: Reported, head?: string): string {
  const { report, scope, warnings, question, problems, unanswered } = result;
  const faults = listFaults(report?.objections ?? []);
  const closed = report?.objections.filter(({ state }) => state === 'closed') ?? [];
  const flags = report ? words.listFlags(report) : [];
  const standing = report?.outcome === 'open' ? `${count(faults.length, 'fault')} open` : report?.outcome;
  return paragraphs(
    `## Review by disput: ${problems.length || !report ? 'no approver was started' : standing}`,
    bullets([
      describeScope(scope) + (head ? `, up to ${shortId(head)}` : ''),
      ...(report?.covers ? [`approved ${words.detailOf(report)}`, ...words.describeCover(report, scope.leftOut)] : []),
      ...(result.isOutdated ? ['the work has changed since it was approved'] : []),
      ...warnings.map((warning) => `warning: ${warning}`),
    ]),
    head && faults.length > 0 && HOW_TO_ANSWER,
    unanswered.length > 0 && `The approvers go on once these have an answer: ${unanswered.join(', ')}.`,
    question && ['The review waits for whoever runs it to decide this:', quote(question)],
    showOutput('This has to be mended first:', problems.map(showProblem).join('\n')),
    faults.length > 0 && '### Faults',
    head ? faults.map((each) => `- ${headline(each)}`).join('\n') : faults.map((each) => showFault(each, result)),
    closed.length > 0 && ['### Closed', closed.map((each) => `- ${headline(each)}: ${words.fateOf(each)}`).join('\n')],
    flags.length > 0 && [`### ${words.FLAGS_TITLE}`, bullets(flags)],
  );
}
