// The command line with which a participant reads a change. It gives text whatever git's config and the attributes say.
import path from 'node:path';
import { HOME } from '../base/paths.js';
import { shellQuote, shortId } from '../base/text.js';
import { type ChangedFile, type CodeChange, listFoldersAbove, type RepoChange } from './change.js';

/** What cannot stand in a code span of the brief. A name that is not UTF-8 was read with U+FFFD. */
const UNPRINTABLE = /[`\p{Cc}\p{Bidi_Control}\ufffd]+/gu;
/** From this many paths on, a folder or an extension stands for its files wherever it covers no other. */
const MANY = 8;

const escapeGlob = (name: string) => name.replace(/[\\*?[]|^:/g, '\\$&');

/** Pathspecs that match all of `names` and, as far as a pathspec can, none of `others`. */
function coverNames(names: string[], others: string[]): string[] {
  const mixed = new Set(listFoldersAbove(others));
  const cover = (name: string) => {
    const folder = listFoldersAbove([name]).find((each) => !mixed.has(each));
    const extension = path.posix.extname(name);
    const isOwnKind = extension && !others.some((other) => other.endsWith(extension));
    return folder ? escapeGlob(folder) : isOwnKind ? `*${escapeGlob(extension)}` : escapeGlob(name);
  };
  return [...new Set(names.map(names.length < MANY ? escapeGlob : cover))];
}

function listPathspecs({ folder, files }: RepoChange, isWanted?: (file: ChangedFile) => boolean): string[] {
  const namesOf = (some: ChangedFile[]) =>
    some.flatMap(({ path, from }) => (from ? [from, path] : [path])).map((name) => name.slice(folder.length));
  const isShown = (file: ChangedFile) => !file.leftOut && (isWanted?.(file) ?? true);
  const [shown, hidden] = [namesOf(files.filter(isShown)), namesOf(files.filter((file) => !isShown(file)))];
  const record = folder ? [] : [`:!${HOME}`];
  if (isWanted) return [...coverNames(shown, hidden).map((name) => name.replace(UNPRINTABLE, '*')), ...record];
  // Where a pathspec would hide more than its file, the file is shown.
  const folders = new Set(listFoldersAbove(shown));
  const exact = hidden.filter((name) => !name.match(UNPRINTABLE) && !folders.has(`${name}/`));
  return ['.', ...record, ...coverNames(exact, shown).map((name) => `:!${name.replace(/^[!^]/, '\\$&')}`)];
}

function wordCommand(change: RepoChange, isWanted?: (file: ChangedFile) => boolean): string {
  const { folder, from, to, drivers } = change;
  return [
    ...['git', ...(folder ? ['-C', folder] : [])],
    // Git gives `textconv` the file as it is checked out, so `cat` shows an encrypted one in the clear.
    ...drivers.flatMap((driver) => ['-c', `diff.${driver}.textconv=cat`]),
    ...['diff', '--no-ext-diff', drivers.length ? '--textconv' : '--no-textconv', '--text', '--no-color'],
    ...(folder ? [`--src-prefix=a/${folder}`, `--dst-prefix=b/${folder}`] : []),
    ...[shortId(from), folder ? to : 'HEAD', '--', ...listPathspecs(change, isWanted)],
  ]
    .map((word) => (/^--[\w-]+=[\w/.-]+$/.test(word) ? word : shellQuote(word)))
    .join(' ');
}

/**
 * Shows the change, or only the wanted files of it, where its end is HEAD. Each submodule has a command of its own,
 * since `--submodule=diff` passes on neither `--no-ext-diff` nor `--text`.
 */
export function wordDiffCommand({ repos }: CodeChange, isWanted?: (file: ChangedFile) => boolean): string {
  const hasWanted = ({ files }: RepoChange) => files.some((file) => !file.leftOut && isWanted?.(file));
  const needed = repos.filter(hasWanted);
  return needed.length
    ? needed.map((each) => wordCommand(each, isWanted)).join('; ')
    : repos.map((each) => wordCommand(each)).join('; ');
}
