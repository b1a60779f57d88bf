// What `review` prints when it ends.

import fs from 'node:fs';
import { clip, count, EXIT, formatProblems, joinPieces, lastLines, oneLine, shortId } from '../../base/messages.js';
import { ledgerOf } from '../../protocol/ledger.js';
import { parsePlace } from '../../protocol/place.js';
import { describeFlag } from '../../record/flags/index.js';
import type { Obstacles } from '../../runner/review/author.js';
import type { Turn, TurnFields } from '../../schema/types.js';
import { note, print, printJson, warn } from '../command.js';
import { annotateProblem, annotation } from '../lint-text.js';
import type { LogReport, Thread } from '../log/report.js';
import type { Fault } from '../log/words.js';
import { describeCover, describeEvidence, detailOf, FLAGS_TITLE, listFaults, listFlags } from '../log/words.js';
import { reviewAsMarkdown } from './markdown.js';
import { type CallFacts, describeScope, type Scope } from './scope.js';

// What a call prints, in the format that was asked for.

export const FORMATS = ['text', 'github', 'markdown'] as const;

export interface Telling {
  format?: (typeof FORMATS)[number];
  json?: boolean;
}

/** The first line. JSON and Markdown keep stdout to themselves. */
export function tellScope(scope: Scope, { json, format = 'text' }: Telling): void {
  (!json && (format === 'text' || format === 'github') ? print : note)(describeScope(scope));
}

/** GitHub reads workflow commands on stderr too, so there an agent's text appears only inside an annotation. */
export function tellWarning(message: string, { format }: Telling): void {
  if (format === 'github') print(annotation('warning', 'disput', { message }));
  else warn(message);
}

/** A seat's objections as it ends, while others still play. Their ids are not final yet. */
export function tellDraft({ participant, objections = [] }: TurnFields, { format }: Telling): void {
  for (const { severity, where, title, detail = '' } of format === 'github' ? [] : objections) {
    const text = oneLine(`${where ? `${where}: ` : ''}${title}${detail && `: ${detail}`}`);
    note(`  ${participant} objects (${severity}): ${clip(text, 200)}`);
  }
}

/** Whether the reader of stdout has missed what went to stderr. */
function isApart(): boolean {
  const [out, error] = [fs.fstatSync(1), fs.fstatSync(2)];
  return out.dev !== error.dev || out.ino !== error.ino;
}

/** Gives the exit code. */
export function tell(result: ReviewResult & CallFacts, { json, format }: Telling): number {
  const { scope, warnings, report } = result;
  if (json) printJson({ ...reviewAsJson(result), scope, warnings });
  else if (format === 'github') print(reviewAsAnnotations(result));
  else if (format === 'markdown') print(reviewAsMarkdown(result));
  else print([...(isApart() ? warnings.map((text) => `warning: ${text}`) : []), reviewAsText(result)].join('\n'));
  if (report?.outcome === 'broken') return EXIT.broken;
  return report?.outcome === 'approved' && !result.isOutdated ? EXIT.ok : EXIT.waiting;
}

/** What the seats that ended have found, in a round that stopped before their turns were taken. */
export function tellUnfinished(result: ReviewResult & CallFacts, drafts: TurnFields[], telling: Telling): void {
  const found = drafts.flatMap((draft) =>
    ledgerOf([draft as Turn], undefined).objections.map((each): Thread => {
      const [id, fault] = [each.id, each.fault].map((name) => `${each.by}/${name}`) as [string, string];
      return { ...each, id, fault, same: undefined, proof: null, proofs: [], proved: false };
    }),
  );
  if (found.length === 0) return;
  const objections = [...(result.report?.objections ?? []), ...found];
  if (telling.json || telling.format !== 'text')
    tell({ ...result, report: { ...(result.report as LogReport), objections } }, telling);
  else print(['found before the round stopped:', ...found.map(describeObjection)].join('\n\n'));
}

export interface ReviewResult extends Obstacles, Partial<CallFacts> {
  /** Absent if the first turn was refused, and no review began. */
  report?: LogReport;
  question?: string;
  /** Whether the work has changed while the approvers judged it. */
  isOutdated: boolean;
  /** Whether the approval is from before this call, and whether the call had a text that no approver saw. */
  isEarlier: boolean;
  isTextUnused: boolean;
  /** Where the work starts. */
  base: string;
  isDetached: boolean;
  /** Whether the default branch has all of this other branch's work. */
  isMerged: boolean;
}

const faultsOf = ({ report }: ReviewResult): Fault[] => listFaults(report?.objections ?? []);

/** One answer serves a fault and its repeats, so one id is asked for. */
const findOwed = (fault: Fault, { unanswered }: ReviewResult) =>
  [fault, ...fault.repeats].find(({ id }) => unanswered.includes(id))?.id;

const commandOf = (verb: string, { others }: Partial<CallFacts>) => `disput ${verb}${others ? ` ${others}` : ''}`;

const proofCommand = ({ id, proof }: Thread, result: Partial<CallFacts>): string | null =>
  proof && `${commandOf('review', result)} --proof ${id}`;

const quoted = (text: string | undefined) => (text ? [text.replace(/^/gm, '  | ')] : []);

function evidenceLines(objection: Thread, result: Partial<CallFacts>): string[] {
  const { id, proof, test, evidence } = objection;
  const log = `\`${commandOf('log', result)}\``;
  return [
    ...(evidence ? [`  evidence, ${describeEvidence(objection)}`] : []),
    ...(proof ? [`  proof: ${proofCommand(objection, result)}    # ${oneLine(proof.file)}, in ${log}`] : []),
    ...quoted(lastLines(result.outputs?.[id])),
    ...(test && !result.others ? [`  to keep its test: disput review --keep ${id}    # ${oneLine(test)}`] : []),
  ];
}

const remarkLines = (remarks: Thread['thread']) =>
  remarks.flatMap(({ participant, says, note }) => [`  ${participant} ${says} it`, ...quoted(note)]);

/** A repeat takes one line, and more only for a proof or a ruling of its own. */
function describeFault(fault: Thread & Partial<Fault>, result: Partial<CallFacts>): string {
  const { id, where, severity, by, title, detail } = fault;
  return [
    oneLine(`${where ? `${where}: ` : ''}${id} (${severity}, by ${by}) ${title}`),
    ...quoted(detail),
    ...remarkLines(fault.thread),
    ...evidenceLines(fault, result),
    ...(fault.repeats ?? []).flatMap((repeat) => [
      `  ${repeat.id}, by ${repeat.by}, is the same fault: ${oneLine(repeat.title ?? '')}`,
      ...remarkLines(repeat.thread.filter(({ says }) => says === 'upheld')),
      ...(repeat.proof ? evidenceLines(repeat, result) : []),
    ]),
  ].join('\n');
}

export const describeObjection = (objection: Thread): string => describeFault(objection, {});

function describeEarlier({ isEarlier, isTextUnused, base }: ReviewResult): string {
  if (!isEarlier) return '';
  const unused = isTextUnused ? ', and your text was not used' : '';
  return `\n  this is the earlier approval: no approver was started${unused}\n  a person asks again with --fresh; for commits up to ${shortId(base)}, give an earlier --base`;
}

function describeApproval(result: ReviewResult, report: LogReport): string {
  const { others, isOutdated, isDetached, isMerged } = result;
  const cover = describeCover(report, result.scope?.leftOut).map((each) => `\n  ${each}`);
  const approval = `approved ${detailOf(report)}${cover.join('')}${describeEarlier(result)}`;
  if (isOutdated) {
    return `${approval}\n  the work has changed since: to have that reviewed too, run \`${commandOf('review', result)}\` again`;
  }
  if (others) return `${approval}\n  read the dialogue with \`${commandOf('log', result)}\``;
  const landing = isDetached
    ? 'only a review on a branch can be landed'
    : isMerged
      ? 'it is merged already, so there is nothing to land'
      : 'a person commits it with `disput land`';
  return report.kept === 'review' ? `${approval}\n  ${landing}; read the dialogue with \`disput log\`` : approval;
}

function describeWayOn(result: ReviewResult): string {
  const { report, question, problems, others } = result;
  const review = commandOf('review', result);
  if (report?.outcome === 'approved') return describeApproval(result, report);
  if (question) {
    return `the review waits for the user:\n${quoted(question)}\n  the user answers with: ${commandOf('decide', result)} "..."`;
  }
  if (problems.length) return `no approver was started: mend that, then run \`${review}\` again`;
  const faults = faultsOf(result);
  const owed = faults.flatMap((fault) => findOwed(fault, result) ?? []);
  const id = owed[0] ?? faults[0]?.id ?? 'O1';
  const minor = faults.filter(({ severity }) => severity === 'minor');
  return [
    owed.length
      ? `no approver was started, since ${owed.join(', ')} ${owed.length > 1 ? 'have' : 'has'} no answer`
      : `${count(faults.length, 'objection')} to answer`,
    `  ${others ? 'when the code is fixed,' : 'fix the code and'} run \`${review}\` again: an objection whose proof passes then is answered`,
    `  for any other: ${review} --fixed ${id}, or: ${review} --disagree "${id}=why"`,
    ...(minor.length === 0
      ? []
      : minor.length === faults.length
        ? [
            `  only minor ones are left: with the code unchanged, \`${review} --defer all\` ends the review and starts no agent`,
          ]
        : [`  to put off a minor one: ${review} --defer ${minor[0]?.id}`]),
  ].join('\n');
}

export function reviewAsText(result: ReviewResult): string {
  const flags = result.report ? listFlags(result.report) : [];
  const faults = faultsOf(result).filter((fault) => result.unanswered.length === 0 || findOwed(fault, result));
  return [
    ...faults.map((fault) => describeFault(fault, result)),
    ...(flags.length ? [[`${FLAGS_TITLE}:`, ...flags.map((flag) => `  ${flag}`)].join('\n')] : []),
    ...(result.problems.length ? [formatProblems(result.problems)] : []),
    describeWayOn(result),
  ].join('\n\n');
}

export function reviewAsJson(result: ReviewResult) {
  const { report, question, unanswered, problems, isOutdated, isEarlier, outputs } = result;
  return {
    outcome: report?.outcome ?? 'open',
    dispute: report?.dispute ?? null,
    objections: (report?.objections ?? []).map((each) => ({
      ...each,
      ...parsePlace(each.where),
      command: proofCommand(each, result),
      output: outputs?.[each.id] ?? null,
    })),
    faults: faultsOf(result).map(({ id, severity, repeats }) => ({
      id,
      severity,
      repeats: repeats.map((each) => each.id),
    })),
    covers: report?.covers ?? null,
    question: question ?? null,
    unanswered,
    problems,
    flags: report?.flags ?? null,
    outdated: isOutdated,
    earlier: isEarlier,
  };
}

function annotateFault(fault: Fault, result: ReviewResult): string {
  const all = [fault, ...fault.repeats];
  const shown = all.find(({ proof }) => proof) ?? fault;
  const evidence = [shown.evidence && `Evidence, ${describeEvidence(shown)}`, shown.test && `Its test: ${shown.test}`];
  const message = joinPieces([fault.title, fault.detail, ...evidence, lastLines(result.outputs?.[shown.id])], '\n');
  const title = `disput ${all.map(({ id, by }) => `${id}, by ${by}`).join(' and ')}`;
  const finding = { file: fault.file, line: fault.line, message, fix: proofCommand(shown, result) ?? undefined };
  return annotation(fault.severity === 'blocking' ? 'error' : 'warning', title, finding);
}

/** An agent's text appears only inside annotations, where it cannot become a workflow command. */
export function reviewAsAnnotations(result: ReviewResult): string {
  const { report, question, problems } = result;
  const faults = faultsOf(result);
  return [
    ...faults.map((fault) => annotateFault(fault, result)),
    ...(report?.covers
      ? [annotation('notice', 'The approval', { message: describeCover(report, result.scope?.leftOut).join('\n') })]
      : []),
    ...problems.map(annotateProblem),
    ...(question ? [annotation('error', 'A question for the user', { message: question })] : []),
    ...(report?.flags ?? []).map((flag) =>
      annotation('notice', FLAGS_TITLE, { file: flag.path, message: describeFlag(flag) }),
    ),
    report?.outcome === 'approved'
      ? `approved${describeEarlier(result)}`
      : `not approved: ${count(faults.length, 'objection')}`,
  ].join('\n');
}
