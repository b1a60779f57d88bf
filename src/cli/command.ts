import { Command } from 'commander';
import { createColors } from 'picocolors';
import { indent, mask, plain, Refusal } from '../base/messages.js';
import { openRepo, type Repo } from '../git/repo.js';
import { isRepository } from '../git/submodules.js';
import { hooksFault } from '../hooks/install/install.js';
import { actorOf } from '../protocol/roles.js';
import { onlyTheUser } from '../protocol/rules/paths.js';
import { readSeatLabel } from '../record/layout.js';
import type { Committing } from '../turns/commit-turn.js';

const wantsColor = ({ isTTY }: NodeJS.WriteStream) =>
  Boolean(isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

/** Colours for stdout and for stderr. Pass text through `plain` before colouring it. */
export const colors = createColors(wantsColor(process.stdout));
export const errorColors = createColors(wantsColor(process.stderr));

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** JSON escapes control characters below the space only, so the others that steer a terminal are escaped here. */
export function printJson(value: unknown, { compact = false } = {}): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const masked = (_key: string, each: unknown) => (typeof each === 'string' ? mask(each) : each);
  const json = JSON.stringify(value, masked, compact ? 0 : 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    escaped,
  );
  process.stdout.write(`${json}\n`);
}

/** Progress, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${errorColors.yellow('disput: warning:')} ${plain(text)}\n`);
}

/** The rows of a table as lines. The columns from `numbersFrom` on are aligned on the right. */
export function alignColumns(rows: string[][], numbersFrom = Number.POSITIVE_INFINITY): string[] {
  const widths = rows.reduce((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), [0]);
  const align = (cell: string, at: number) => cell[at < numbersFrom ? 'padEnd' : 'padStart'](widths[at] ?? 0);
  return rows.map((row) => row.map(align).join('  ').trimEnd());
}

/** For a command that commits: the hooks' words go to stderr as they come. */
export const relayed: Committing = { onOutput: (text) => process.stderr.write(plain(text)) };

/** Such a command judges its own commit, so it works without the hooks; the next plain `git commit` would not be judged. */
export function warnIfUnguarded(repo: Repo): void {
  const fault = hooksFault(repo);
  if (fault) warn([fault.message, fault.fix].filter(Boolean).join(': '));
}

export function assertUser(may: string, fix: string): void {
  const actor = actorOf(process.env);
  if (actor.agent) throw new Refusal([onlyTheUser(actor, may, fix)]);
}

/** The repository, for a command that has no place in a seat. */
export function openHome(command: string): Repo {
  const repo = openRepo();
  if (!readSeatLabel(repo)) return repo;
  const message = `\`disput ${command}\` is for the user's own work tree, and this is a seat`;
  throw new Refusal([{ rule: 'user-only', message, fix: 'play your turn: `disput brief` says what is asked' }]);
}

/** A git hook passes on variables that name its repository and a temporary index. Nothing that the runner starts may use them. */
export function leaveHook({ root }: Repo): void {
  const names = ['GIT_INDEX_FILE', 'GIT_PREFIX', ...(isRepository(root) ? ['GIT_DIR', 'GIT_WORK_TREE'] : [])];
  for (const name of names) delete process.env[name];
}

/** A command whose help ends with examples. Its action sets `process.exitCode`, or throws a Failure or a Refusal. */
export const command = (name: string, description: string, ...examples: string[]): Command =>
  new Command(name).description(description).addHelpText('after', `\nExample:\n${indent(examples.join('\n'))}`);
