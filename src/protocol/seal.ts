// The trailers with which the runner seals a turn's commit: who really played, and at what cost.

import { oneLine, type Problem, plain } from '../base/messages.js';
import { pad } from '../base/paths.js';
import type { TurnFields } from '../schema/types.js';

const trailersOf = ({ turn, participant, role }: Omit<TurnFields, 'next'>): [string, string][] => [
  ['Disput-Turn', pad(turn)],
  ['Disput-Participant', participant],
  ['Disput-Role', role],
];

export const trailerLines = (turn: Omit<TurnFields, 'next'> | undefined): string[] =>
  turn ? trailersOf(turn).map((pair) => pair.join(': ')) : [];

export function* trailers(turn: TurnFields, message: string): Iterable<Problem> {
  // Git looks for trailers in the last paragraph, and never in the first.
  const paragraphs = paragraphsOf(message);
  const block = paragraphs.length > 1 ? (paragraphs.at(-1) ?? '') : '';
  const wanted = trailersOf(turn);
  const wrong = wanted.filter(([key, value]) => {
    const found = [...block.matchAll(new RegExp(`^${key}[ \\t]*:(.*)$`, 'gim'))].map((match) => match[1]?.trim());
    return found.length === 0 || found.some((each) => each !== value);
  });
  if (wrong.length === 0) return;
  const lines = wanted.map(([key, value]) => `\n  ${key}: ${value}`).join('');
  yield {
    rule: 'trailers',
    message: `the commit message lacks the right ${wrong.map(([key]) => key).join(', ')}`,
    fix: `commit with a plain \`git commit -m "subject"\`, or end the message with a blank line and:${lines}`,
  };
}

export interface Seal {
  agent?: string;
  /** Which of the participant's players, where `agent` does not tell. */
  player?: string;
  model?: string;
  /** What other players spent on the turn before this one took over. */
  earlierUsd?: number;
  usage?: { inputTokens?: number; outputTokens?: number; usd?: number; seconds?: number };
}

const AMOUNTS = {
  in: 'inputTokens',
  out: 'outputTokens',
  usd: 'usd',
  seconds: 'seconds',
  earlier_usd: 'earlierUsd',
} as const;

const SEAL_TRAILER = /^Disput-(Agent|Model|Usage)[ \t]*:(.*)$/gim;

/** What is unknown is left out. */
export function formatSeal({ agent, player, model, usage, earlierUsd }: Seal): string[] {
  const all = { ...usage, earlierUsd };
  const amounts = Object.entries(AMOUNTS).flatMap(([name, key]) => {
    const amount = all[key];
    return amount === undefined ? [] : [`${name}=${Number(amount.toFixed(6))}`];
  });
  return Object.entries({
    Agent: agent && player ? `${agent} (${player})` : agent,
    Model: model,
    Usage: amounts.join(' '),
  }).flatMap(([key, value]) => (value ? [`Disput-${key}: ${oneLine(plain(value)).slice(0, 200)}`] : []));
}

const paragraphsOf = (message: string): string[] => message.trim().split(/\n[ \t\r]*\n/);

export function parseSeal(message: string): Seal {
  const block = paragraphsOf(message).at(-1) ?? '';
  const found = new Map(
    [...block.matchAll(SEAL_TRAILER)].map(([, key = '', value = '']) => [key.toLowerCase(), value.trim()]),
  );
  const amounts = Object.entries(AMOUNTS).flatMap(([name, key]) => {
    const digits = new RegExp(`(?:^| )${name}=(\\d+(?:\\.\\d+)?)(?: |$)`).exec(found.get('usage') ?? '')?.[1];
    return digits ? [[key, Number(digits)]] : [];
  });
  const { earlierUsd, ...usage } = Object.fromEntries(amounts);
  const [, agent = found.get('agent'), player] = /^(\S+) \((.+)\)$/.exec(found.get('agent') ?? '') ?? [];
  return {
    agent,
    model: found.get('model'),
    usage: Object.keys(usage).length ? usage : undefined,
    ...(player && { player }),
    ...(earlierUsd !== undefined && { earlierUsd }),
  };
}

/** With the lines that continue it, and with any indentation, which a reader would not notice. */
const WRITTEN_SEAL = /^[ \t]*Disput-(?:Agent|Model|Usage)[ \t]*:.*(?:\r?\n[ \t]+\S.*)*(?:\r?\n)?/gim;

/** The message with this seal among its trailers, and with no other anywhere. */
export function sealMessage(message: string, seal: Seal): string {
  const [lines, stripped] = [formatSeal(seal), message.replace(WRITTEN_SEAL, '')];
  if (lines.length === 0 && stripped === message) return message;
  const text = stripped.trim();
  const paragraphs = paragraphsOf(text);
  const endsInTrailers = /^Disput-\w+[ \t]*:/im.test(paragraphs.at(-1) ?? '');
  // Git finds no trailers in the first paragraph, so a subject that was itself a seal needs another.
  const subject = !text || (endsInTrailers && paragraphs.length === 1) ? 'Play a turn\n\n' : '';
  return `${`${subject}${text}${endsInTrailers ? '\n' : text && '\n\n'}${lines.join('\n')}`.trimEnd()}\n`;
}
