// What a turn's commit says that it does.
import type { Ledger } from '../protocol/ledger.js';
import { listMoves } from '../protocol/moves.js';
import type { Turn } from '../schema/types.js';
import type { Wording } from './commit-message.js';

/** The types are those of commitlint's conventional config. */
const CONVENTIONAL = /^((?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^()]+\))?!?: )(.+)/;

const TYPES: [RegExp, string][] = [
  [/^(fix|repair|correct)(e?s|ed)?\b/i, 'fix'],
  [/^(add|implement|support)(s|ed)?\b/i, 'feat'],
];

function listDeeds(played: Turn): string {
  const { turn, participant, verdict, question } = played;
  const said = listMoves(played);
  const deeds = [
    ...(verdict === 'approve' ? ['approved'] : []),
    ...[...new Set(said.map(({ says }) => says))].map((deed) => {
      const ids = said.filter(({ says }) => says === deed).map(({ id }) => id);
      return `${ids.length > 3 ? `${ids.length} objections` : ids.join(' ')} ${deed}`;
    }),
    ...(question ? ['a question'] : []),
  ];
  return `turn ${turn} by ${participant}, ${deeds.join(', ') || 'no change'}`;
}

/** The body's first sentence, if it can stand as a subject: short, more than a label, and not about the turn itself. */
function findHeadline(body: string): string | undefined {
  const [paragraph = ''] = body.trim().split(/\n\s*\n|\n(?=\s*[-*#] )/, 1);
  const [sentence = ''] = paragraph
    .slice(0, 500)
    .replace(/^(#+|[-*]) +|\*\*/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^I (have )?/, '')
    .split(/(?<=[.!?]) /, 1);
  if (CONVENTIONAL.test(sentence)) return sentence;
  const isFit = sentence.length <= 72 && sentence.split(' ').length >= 3 && !/\bturn \d|:$|^what\b/i.test(sentence);
  return isFit ? sentence : undefined;
}

/** commitlint refuses a subject that starts with a capital, but for one in backticks. */
function uncapitalize(text: string): string {
  const [word = ''] = text.split(' ', 1);
  if (!/^\p{Lu}/u.test(word)) return text;
  return /^.\P{Lu}*$/u.test(word)
    ? word.toLowerCase() + text.slice(word.length)
    : `\`${word}\`${text.slice(word.length)}`;
}

/** A turn that changes code says what changes: by its body, else by the objections that it fixes, else by the task. */
export function summarizeTurn(played: Turn, { turns, objections }: Ledger): Pick<Wording, 'summary' | 'prefix'> {
  if (!played.changed) return { summary: listDeeds(played) };
  const fixed = objections.filter(({ id }) => played.answers?.some((each) => each.id === id && each.reply === 'fixed'));
  const [task = 'change the code'] = turns[0]?.task?.trim().split('\n', 1) ?? [];
  const titles = fixed.map(({ title }) => title).join('; ');
  const fixes = fixed.length > 1 && titles.length > 60 ? `${fixed.length} objections: ${titles}` : titles;
  const text = findHeadline(played.body) ?? (fixes || task);
  const [, prefix, summary = text] = CONVENTIONAL.exec(text) ?? [];
  const type = fixed.length ? 'fix' : (TYPES.find(([verb]) => verb.test(text))?.[1] ?? 'chore');
  return { summary: uncapitalize(summary), prefix: prefix ?? `${type}: ` };
}
