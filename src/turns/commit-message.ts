// The words of every commit that disput makes.

import { oneLine, plain } from '../base/text.js';
import type { Repo } from '../git/repo.js';
import { tryGit } from '../git/run.js';
import type { Config } from '../schema/types.js';

export interface Wording {
  /** What the commit does. */
  summary: string;
  /** What precedes the summary where the config has no `commit.subject`, such as `fix: `. */
  prefix?: string;
  turn?: number;
  participant?: string;
  /** A message that somebody typed. It stands in place of the subject, as it is. */
  message?: string;
  trailers?: string[];
}

/** A conventional prefix, so that a project's commitlint accepts a commit that changes only the record. */
export const RECORD_PREFIX = 'chore(disput): ';

const WIDTH = 72;
const SHORTEST_SUMMARY = 30;

function shorten(text: string, width: number): string {
  const letters = [...text];
  if (letters.length <= width) return text.replace(/\.+$/, '');
  const start = letters.slice(0, width - 1).join('');
  return `${letters[width - 1] === ' ' ? start : start.replace(/,? \S{0,20}$/, '')}…`;
}

/** Only the summary is cut to fit, since a project's hook may demand the rest. */
export function wordSubject(template: string | undefined, wording: Wording): string {
  const { summary, prefix = '', turn = '', participant = 'user' } = wording;
  const fill = (text: string) => {
    const values: Record<string, unknown> = { summary: text, turn, participant };
    return (template ?? `${prefix}{summary}`).replace(/\{(summary|turn|participant)\}/g, (_, key) => `${values[key]}`);
  };
  const room = Math.max(SHORTEST_SUMMARY, WIDTH - [...fill('')].length);
  return oneLine(plain(fill(shorten(oneLine(plain(summary)), room))));
}

/** The whole message, by the config's `commit`. The sign-off is the committer's, as with `git commit --signoff`. */
export function wordMessage(repo: Repo, config: Pick<Config, 'commit'> | undefined, wording: Wording): string {
  const text = wording.message ?? wordSubject(config?.commit?.subject, wording);
  const trailers = [...(wording.trailers ?? [])];
  const committer = config?.commit?.signoff && tryGit(repo, ['var', 'GIT_COMMITTER_IDENT']).stdout;
  if (committer) {
    const signoff = `Signed-off-by: ${committer.replace(/ \d+ [+-]\d+\s*$/, '')}`;
    if (trailers.length || !text.split('\n').includes(signoff)) trailers.push(signoff);
  }
  return `${[text.trimEnd(), trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}
