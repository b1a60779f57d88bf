import readline from 'node:readline/promises';
import type { Reply } from '../../runner/review/author.js';
import type { Thread } from '../log/report.js';
import { note } from '../output.js';
import { DEFAULT_NOTES } from './replies.js';
import { describeObjection } from './text.js';

const REPLIES = { f: 'fixed', d: 'disputed', p: 'deferred' } as const;

/** Gives `body` a way to ask on the terminal. At the end of the input, the answer is undefined. */
export async function withQuestions<T>(
  body: (ask: (prompt: string) => Promise<string | undefined>) => Promise<T>,
): Promise<T> {
  const terminal = readline.createInterface({ input: process.stdin, output: process.stderr });
  // The iterator keeps lines that are typed or pasted ahead of their question.
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (prompt: string) => {
    terminal.setPrompt(prompt);
    terminal.prompt();
    return (await lines.next()).value?.trim();
  };
  return body(ask).finally(() => terminal.close());
}

/** Asks the author for the answers that are missing, one for each fault. Undefined if they leave one for later. */
export const askForReplies = (objections: Thread[]): Promise<Reply[] | undefined> =>
  withQuestions(async (ask) => {
    const replies: Reply[] = [];
    for (const objection of objections) {
      const { id, fault } = objection;
      const repeats = objections.filter((other) => other.fault === fault);
      if (repeats[0] !== objection) continue;
      const isMinor = repeats.every(({ severity }) => severity === 'minor');
      note(`\n${describeObjection(objection)}`);
      const choices = `[f]ixed, [d]isagree, ${isMinor ? '[p]ut it off, ' : ''}or Enter to leave it for later`;
      const reply = REPLIES[(await ask(`${id}: ${choices}: `))?.toLowerCase()[0] as keyof typeof REPLIES];
      const text = reply === 'disputed' ? await ask('Why? ') : DEFAULT_NOTES[reply];
      if (!text) return undefined;
      replies.push({ id, reply, note: text });
    }
    return replies;
  });
