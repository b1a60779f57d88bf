// The author's answers, as the command line gives them.

import { Failure } from '../../base/errors.js';
import type { Reply } from '../../runner/review/author.js';

const FLAGS = { fixed: 'fixed', disagree: 'disputed', defer: 'deferred' } as const;

export type ReplyFlags = Partial<Record<keyof typeof FLAGS, string[]>>;

export const DEFAULT_NOTES = { fixed: 'Fixed.', deferred: 'Put off.', disputed: undefined };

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
