// What a call prints, in the format that was asked for.

import fs from 'node:fs';
import { EXIT } from '../../base/errors.js';
import { clip, oneLine } from '../../base/text.js';
import { ledgerOf } from '../../protocol/ledger.js';
import type { Turn, TurnFields } from '../../schema/types.js';
import { annotation } from '../lint/annotations.js';
import type { LogReport, Thread } from '../log/report.js';
import { note, print, printJson, warn } from '../output.js';
import { reviewAsMarkdown } from './markdown.js';
import type { CallFacts, Scope } from './scope.js';
import { describeScope } from './scope.js';
import type { ReviewResult } from './text.js';
import { describeObjection, reviewAsAnnotations, reviewAsJson, reviewAsText } from './text.js';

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
  return report?.outcome === 'approved' ? EXIT.ok : EXIT.waiting;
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
