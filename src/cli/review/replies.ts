// The author's answers, as the command line gives them.

import readline from 'node:readline/promises';
import { Failure } from '../../base/messages.js';
import type { Reply } from '../../runner/review/author.js';
import { note } from '../command.js';
import type { Thread } from '../log/report.js';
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

const FLAGS = { fixed: 'fixed', disagree: 'disputed', defer: 'deferred' } as const;

export type ReplyFlags = Partial<Record<keyof typeof FLAGS, string[]>>;

const DEFAULT_NOTES = { fixed: 'Fixed.', deferred: 'Put off.', disputed: undefined };

/** Each value is `ID`, `ID,ID` or `all`, perhaps followed by `=note`. Beside other answers, a fix does not get `text`. */
export function readReplies(flags: ReplyFlags, text: string | undefined): Reply[] {
  const replies: Reply[] = [];
  for (const [flag, reply] of Object.entries(FLAGS)) {
    const shared = reply === 'fixed' && (flags.disagree || flags.defer) ? undefined : text;
    for (const value of flags[flag as keyof ReplyFlags] ?? []) {
      const [ids = '', ...words] = value.split('=');
      const note = words.join('=').trim() || shared || DEFAULT_NOTES[reply];
      for (const id of ids.split(',').map((each) => each.trim().toUpperCase())) {
        if (!/^(O\d+|ALL)$/.test(id))
          throw new Failure(
            `"${value}" names no objection`,
            `write --${flag} O1, --${flag} "O1=note" or --${flag} all`,
          );
        if (!note) throw new Failure('--disagree needs your reason', `give it: disput review --disagree "${id}=why"`);
        // `--defer all` takes the minor objections alone, and leaves the others to another `all`.
        const other = replies.find((each) => each.id === id && !(id === 'ALL' && reply === 'deferred'));
        if (other && (other.reply !== reply || other.note !== note))
          throw new Failure(`${id} has two answers`, 'give each objection one answer');
        replies.push({ id, reply, note });
      }
    }
  }
  return replies;
}
