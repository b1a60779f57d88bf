import { pad } from '../../base/paths.js';
import type { Problem } from '../../base/problem.js';
import type { TurnFields } from '../../schema/types.js';
import { paragraphsOf } from '../seal.js';

export const trailersOf = ({ turn, participant, role }: Omit<TurnFields, 'next'>): [string, string][] => [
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
