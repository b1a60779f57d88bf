// What differs between two commits, file by file, and which of those files an approver is to read.

import path from 'node:path';
import { memo } from '../base/async.js';
import { shellQuote, shortId } from '../base/messages.js';
import { HOME, isCode } from '../base/paths.js';
import { readObject } from '../git/batch.js';
import { type Changed, changedFiles } from '../git/diff.js';
import { git, type Repo, records, tryGit } from '../git/repo.js';
import { GITLINK, openSubmodule } from '../git/submodules.js';
import { entryAt, isRegular, withOwnIndex } from '../git/trees.js';
import { matcher } from '../protocol/globs.js';
import { isTestFile } from '../record/flags/tests.js';
import { commitsByTurn, findDiffStart } from '../record/history.js';
import type { DueTurn } from '../record/state.js';
import type { Config } from '../schema/types.js';
import { makeView } from '../turns/skeleton.js';

// The command line with which a participant reads a change. It gives text whatever git's config and the attributes say.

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
  const taken = new Set([...shown, ...listFoldersAbove(shown).flatMap((each) => [each, each.slice(0, -1)])]);
  const exact = hidden.filter((name) => !name.match(UNPRINTABLE) && !taken.has(name));
  const patterns = coverNames(exact, shown).map((name) => name.replace(/^[!^]/, '\\$&'));
  // Git also takes a pattern for the plain name of a file or a folder.
  return ['.', ...record, ...patterns.filter((pattern) => !taken.has(pattern)).map((pattern) => `:!${pattern}`)];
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

// A reader of one part of a large change sees what a reader of the whole misses.

/** A change of up to this many lines is read whole. */
const LARGE = 500;
const PART_LINES = 400;
/** How far a part's size may stray, as a share of it, so that a folder stays in one part. */
const FOLDER_WORTH = 0.3;

interface Sized {
  path: string;
  folder: string;
  lines: number;
}

/** How many of the files, from the first, make the best part of `wanted` lines. The last file is never among them. */
function findCut(files: Sized[], wanted: number): number {
  let [lines, best, lowest] = [0, 1, Number.POSITIVE_INFINITY];
  for (let cut = 1; cut < files.length && lines < wanted * 2; cut++) {
    const last = files[cut - 1] as Sized;
    lines += last.lines;
    const cost = Math.abs(lines - wanted) / wanted + (last.folder === files[cut]?.folder ? FOLDER_WORTH : 0);
    if (cost <= lowest) [best, lowest] = [cut, cost];
  }
  return best;
}

const sumLines = (files: Sized[]) => files.reduce((sum, { lines }) => sum + lines, 0);

/**
 * The paths of at most `most` parts of about 400 lines, or of larger ones. No file is split, and tests and the files that
 * are left out are in no part. A change that is read whole has none.
 */
export function cutIntoParts(files: ChangedFile[], most: number): string[][] {
  const rest = files
    .filter(({ path, leftOut, added, removed }) => !leftOut && added + removed > 0 && !isTestFile(path))
    .map(({ path, added, removed }) => ({
      path,
      folder: path.slice(0, path.lastIndexOf('/') + 1),
      lines: added + removed,
    }))
    // A folder's own files come together, before its subfolders.
    .sort((a, b) => Number(a.folder > b.folder) - Number(a.folder < b.folder));
  const parts: string[][] = [];
  for (let lines = sumLines(rest); rest.length > 0; ) {
    const left = Math.min(most - parts.length, lines > LARGE ? Math.max(Math.round(lines / PART_LINES), 2) : 1);
    const part = rest.splice(0, left > 1 ? findCut(rest, lines / left) : rest.length);
    parts.push(part.map(({ path }) => path));
    lines -= sumLines(part);
  }
  return parts.length > 1 ? parts : [];
}

/** The parts in which the turn that is due is read. Only an approver's first look has any. */
export async function planParts(repo: Repo, due: DueTurn): Promise<string[][]> {
  const { config, player, head, dispute } = due;
  const most = player?.parts ?? 1;
  if (most < 2 || !makeView(due).firstLook) return [];
  const start = findDiffStart(repo, await commitsByTurn(repo, head.id, dispute.name), dispute.turns[0]);
  return start ? cutIntoParts((await readChange(repo, start, head.id, config)).files, most) : [];
}

export interface ChangedFile extends Pick<Changed, 'path' | 'from' | 'status'> {
  added: number;
  removed: number;
  /** Why the brief names it and does not show it. */
  leftOut?: 'lock file' | 'generated' | 'ignored' | 'binary' | 'submodule that this clone lacks';
}

/** The files that changed in one repository: the outer one, or the submodule at `folder`. Paths start at the outer root. */
interface RepoChange {
  folder: string;
  from: string;
  to: string;
  files: ChangedFile[];
  /** Where files are stored encrypted: the diff drivers whose `textconv` must give a file as it is checked out. */
  drivers: string[];
}

export interface CodeChange {
  files: ChangedFile[];
  /** The outer repository first. */
  repos: RepoChange[];
}

const isLockFile = matcher(
  [
    '{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,packages.lock.json,Package.resolved}',
    '{go.sum,go.work.sum,gradle.lockfile,.terraform.lock.hcl,pylock.toml,MODULE.bazel.lock}',
    '{yarn,bun,deno,Cargo,poetry,uv,Pipfile,pdm,pixi,Gemfile,composer,flake,mix,pubspec,Podfile,renv}.lock',
  ].map((names) => `**/${names}`),
);

/** A larger file that git takes for binary is not opened to find out. */
const MOST_SNIFFED = 20_000_000;

/** The root, as '', and each folder above the files, outermost first. Each of those ends in a slash. */
export function listFoldersAbove(files: string[]): string[] {
  const folders = new Set(['']);
  for (const file of files) for (const { index } of file.matchAll(/\//g)) folders.add(file.slice(0, index + 1));
  return [...folders].sort((a, b) => a.split('/').length - b.split('/').length);
}

/** Git takes a file with a NUL for binary. A real one is full of bytes that no text has. UTF-16 and `#!` start a text. */
function looksLikeText(bytes: Buffer | undefined): boolean {
  if (!bytes) return false;
  if (/^(fffe|feff|2321)/.test(bytes.toString('hex', 0, 2)) || !bytes.includes(0)) return true;
  const text = bytes.toString();
  const odd = text.length - text.replace(/[^\P{Cc}\s]|\ufffd/gu, '').length;
  return odd <= 1 || odd <= text.length / 10;
}

/** Code still runs with any bytes in a comment, so a file with such a name is never taken for binary. */
const SOURCE =
  /(\.([cm]?[jt]sx?|py|rb|php|p[lm]|lua|r|(ba|z)?sh|ps1|bat|cmd|go|rs|java|kts?|scala|groovy|gradle|swift|dart|exs?|cs|[ch](c|pp)?|mm?|sql|html?|vue|svelte|s?css|json|ya?ml|toml|tf|mk)|(make|docker|rake|gem)file)$/i;

/** git-crypt and transcrypt give a filter and a diff driver the same name. */
function listDrivers(repo: Repo): string[] {
  const query = ['config', '--name-only', '--get-regexp', '^(diff\\..*\\.textconv|filter\\..*\\.smudge)$'];
  const keys = records(tryGit(repo, query).stdout);
  const drivers = keys.flatMap((key) => /^diff\.(.*)\.textconv$/.exec(key)?.[1] ?? []);
  return drivers.some((name) => name !== 'lfs' && keys.includes(`filter.${name}.smudge`)) ? [...new Set(drivers)] : [];
}

const driversByRepo = memo<string[]>(16);

/** One side of a file, or undefined if it is too large or cannot be read. */
async function readSide(repo: Repo, id: string, file: string, isFiltered: boolean): Promise<Buffer | undefined> {
  const blob = /[^0]/.test(id) ? await readObject(repo, id) : undefined;
  if (!blob) return Buffer.alloc(0);
  if (blob.size > MOST_SNIFFED) return undefined;
  if (!isFiltered && blob.bytes.length === blob.size) return blob.bytes;
  const args = ['cat-file', ...(isFiltered ? ['--filters', `--path=${file}`] : ['blob']), id];
  const { code, stdout } = tryGit(repo, args, { encoding: 'latin1' });
  return code === 0 ? Buffer.from(stdout, 'latin1') : undefined;
}

/** The size of a change that git would not count. A line that only moved counts as unchanged. */
async function measure(repo: Repo, { ids, path: file, status }: Changed, isFiltered: boolean) {
  const [before, after] = await Promise.all(ids.map((id) => readSide(repo, id, file, isFiltered)));
  const wasText = before?.length && looksLikeText(before);
  if (!SOURCE.test(file) && !wasText && !looksLikeText(status === 'removed' ? before : after))
    return { leftOut: 'binary' as const };
  const counts = new Map<string, number>();
  for (const line of before?.toString().match(/.*\n|.+/g) ?? []) counts.set(line, (counts.get(line) ?? 0) - 1);
  for (const line of after?.toString().match(/.*\n|.+/g) ?? []) counts.set(line, (counts.get(line) ?? 0) + 1);
  const sum = (sign: number) => [...counts.values()].reduce((total, n) => total + Math.max(n * sign, 0), 0);
  return { added: sum(1), removed: sum(-1) };
}

function readSubmodule(outer: Repo, { path: inside, ids, modes }: Changed, folder: string) {
  const repo = openSubmodule(path.join(outer.root, inside));
  if (!repo) return undefined;
  const empty = git(repo, ['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const [from = '', to = ''] = ids.map((id, side) => (modes[side] === GITLINK ? id : empty));
  const isThere = (id: string) => tryGit(repo, ['cat-file', '-e', id]).code === 0;
  return isThere(from) && isThere(to) ? readRepos(repo, from, to, `${folder}${inside}/`) : undefined;
}

async function readRepos(repo: Repo, from: string, to: string, folder: string): Promise<RepoChange[]> {
  const changed = changedFiles(repo, [from, to], true).filter(
    (file) => folder || isCode(file.path) || isCode(file.from ?? file.path),
  );
  const own: RepoChange = {
    folder,
    from,
    to,
    files: [],
    drivers: changed.length ? await driversByRepo(repo.root, async () => listDrivers(repo)) : [],
  };
  const inner: RepoChange[] = [];
  for (const file of changed) {
    const named = { path: folder + file.path, from: file.from && folder + file.from, status: file.status };
    const isSubmodule = file.modes.includes(GITLINK);
    const inside = isSubmodule && (await readSubmodule(repo, file, folder));
    inner.push(...(inside || []));
    // A file that replaces a submodule, or that a submodule replaces, is shown too.
    const isFile = file.modes.some((mode) => mode !== GITLINK && Number(mode) > 0);
    if (inside && !isFile) continue;
    const size = isFile
      ? (file.size ?? (await measure(repo, file, own.drivers.length > 0)))
      : { leftOut: 'submodule that this clone lacks' as const };
    own.files.push({ ...named, added: 0, removed: 0, ...size });
  }
  return [own, ...inner];
}

/** The files that `base` marks `linguist-generated`. The work's own attributes could hide anything. */
async function findGenerated(repo: Repo, base: string, files: string[]): Promise<Set<string>> {
  const tree = (await readObject(repo, `${base}^{tree}`))?.id;
  let entries = '';
  for (const folder of listFoldersAbove(files)) {
    const entry = await entryAt(repo, tree, `${folder}.gitattributes`);
    if (entry && isRegular(entry)) entries += `${entry.mode} ${entry.id}\t${folder}.gitattributes\0`;
  }
  if (!entries || files.length === 0) return new Set();
  const output = withOwnIndex(repo, (env) => {
    git(repo, ['update-index', '-z', '--index-info'], { env, input: entries });
    const input = `${files.join('\0')}\0`;
    return git(repo, ['check-attr', '--cached', '-z', '--stdin', 'linguist-generated'], { env, input });
  });
  const values = [...output.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return new Set(values.flatMap(([, file = '', value]) => (value === 'set' || value === 'true' ? file : [])));
}

const changes = memo<CodeChange>(4);

/** `from` and `to` are the ids of commits or trees. What `base` marks as generated is left out. */
export function readChange(repo: Repo, from: string, to: string, config?: Config, base = from): Promise<CodeChange> {
  const ignore = config?.review?.ignore ?? [];
  return changes(JSON.stringify([repo.root, from, to, base, ignore]), async () => {
    const repos = await readRepos(repo, from, to, '');
    const files = repos.flatMap((each) => each.files);
    const namesOf = (file: ChangedFile) => (file.from ? [file.from, file.path] : [file.path]);
    const generated = await findGenerated(repo, base, files.flatMap(namesOf));
    const isIgnored = matcher(ignore);
    const findReason = (name: string) =>
      isLockFile(name) ? 'lock file' : generated.has(name) ? 'generated' : isIgnored(name) ? 'ignored' : undefined;
    // Code that is renamed to or from such a name is still shown.
    for (const file of files) if (namesOf(file).every(findReason)) file.leftOut ??= findReason(file.path);
    return { files, repos };
  });
}
