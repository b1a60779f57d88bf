// The brief, as one start of one CLI gets it.

import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../base/files.js';
import { listOf } from '../base/messages.js';
import { git, NO_HOOKS, records } from '../git/repo.js';
import { readSeatLabel } from '../record/layout.js';
import type { Attempt, LineCli } from './adapter.js';

// An approver's CLI takes no orders from the work that it reviews.

/** An agent may have changed its seat's config, and git would run what that names. */
export const gitInSeat = (root: string, args: string[], input?: string): string =>
  git({ root, isSubmodule: true }, ['-c', 'core.fsmonitor=false', ...NO_HOOKS, ...args], { input });

/**
 * Deletes from a seat the tracked files that match, and gives their paths. No option stops every CLI from loading
 * them. The index keeps them, so `git diff` shows the whole change and `git status` shows none of this.
 */
function hideFromCli(root: string, globs: string[]): string[] {
  const gitDir = path.join(root, '.git');
  if (globs.length === 0 || !readSeatLabel({ root, gitDir, commonDir: gitDir })) return [];
  // A link may stand in the place of a glob's folder. With brackets, a name matches nothing below it.
  const links = globs.flatMap((glob) => /^[^*/]+(?=\/)/.exec(glob)?.[0].replace(/.$/, '[$&]') ?? []);
  const pathspecs = [...links, ...globs.flatMap((glob) => [glob, `${glob}/**`])].map((glob) => `:(glob,icase)${glob}`);
  const listed = gitInSeat(root, ['ls-files', '-z', '--', ...pathspecs]);
  if (listed) gitInSeat(root, ['update-index', '--skip-worktree', '-z', '--stdin'], listed);
  const files = records(listed, '\0');
  for (const file of files.map((name) => path.join(fs.realpathSync(root), name))) {
    // A folder that has become a link may lead to the person's own settings.
    const folder = path.dirname(file);
    if (fs.existsSync(folder) && fs.realpathSync(folder) === folder) remove(file);
  }
  return files;
}

const MENTION = /@(["']|[^\s,;:!?#()[\]{}"'`<>*\\]*[^\s,;:!?#()[\]{}"'`<>*\\.])/g;

/** Such a CLI takes `@path` for an order to add that file, and Gemini CLI settles for any file whose path holds the word. */
function disarmMentions(text: string, root: string): string {
  let tracked: string | undefined;
  const namesFile = (word: string) => {
    if (/^["'~/]/.test(word) || fs.existsSync(path.join(root, word.replace(/\/.*/, '')))) return true;
    tracked ??= gitInSeat(root, ['ls-files', '-z']).toLowerCase();
    return tracked.includes(word.toLowerCase());
  };
  return text.replace(MENTION, (mention, word) => (namesFile(word) ? `\uff20${word}` : mention));
}

/** Readies the seat for the CLI, and gives the brief with what that CLI must know besides. */
export function preparePrompt(attempt: Attempt, cli: Pick<LineCli, 'loads' | 'inlinesFiles' | 'advise'>): string {
  const { root, role, prompt } = attempt;
  const hidden = role.approves ? hideFromCli(root, cli.loads ?? []) : [];
  const notes = [
    hidden.length > 0 &&
      `These files are part of the work, but are left out of this checkout so that they do not steer you: ${listOf(hidden)}. Read one with \`git show HEAD:PATH\`.`,
    cli.advise?.(attempt),
  ].filter(Boolean);
  const whole = notes.length > 0 ? `${prompt.trimEnd()}\n\n## Your checkout\n\n${notes.join('\n\n')}\n` : prompt;
  const safe = cli.inlinesFiles ? disarmMentions(whole, root) : whole;
  return safe === whole ? whole : `${safe.trimEnd()}\n\nAbove, \uff20 stands for a plain at sign.\n`;
}

/** What a conversation that began with `first` has yet to hear of `prompt`. */
export function followUp(prompt: string, first = ''): string {
  const sections = prompt.split(/^(?=## )/m).filter((section) => !first.includes(section.trim()));
  return `Your turn is not accepted yet. Go on with it: the brief above still holds.\n\n${sections.join('')}`;
}
