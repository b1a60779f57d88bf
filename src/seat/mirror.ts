// Makes some files and folders of one tree the same as in another, and copies only what has changed on either side. Copies,
// since through a link a seat would change the person's files, and a workspace's packages would be the person's code.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, realPath, statOrNothing, writeWhole } from '../base/files.js';
import { runTool } from '../base/process.js';
import { isWithin } from '../fence/sandbox.js';
import { records } from '../git/repo.js';
import { addWithFolders, aimedAt, allCheckouts, type Checking, type SeatCheckout } from './checkout.js';
import { discard, makeWritable } from './pool.js';

// Makes the links and scripts of a seat that lead into one of the person's work trees lead into the seat.

interface Relocation {
  /** The work tree that the copies come from, and the seat's root. */
  from: string;
  to: string;
  /** All the person's work trees. */
  origins: string[];
  /** The copies that stand for a link, each with the place that the link leads to. `aimLink` keeps this up to date. */
  followed: Record<string, string>;
}

/** The person's folders, innermost first, each with its counterpart in the seat. */
const listMoves = ({ to, origins, followed }: Relocation) =>
  [
    ...Object.entries(followed).map(([name, place]) => [place, path.join(to, name)] as const),
    ...origins.map((origin) => [origin, to] as const),
  ].sort(([a], [b]) => b.length - a.length);

/** The seat's counterpart of a place, also of one that is reached by way of another link, as after `npm link`. */
export function findInSeat(place: string, relocation: Relocation): string | undefined {
  const [old, now] = listMoves(relocation).find(([folder]) => isWithin(folder, place)) ?? [];
  if (old && now) return now + place.slice(old.length);
  return realPath(place) === place ? undefined : findInSeat(realPath(place), relocation);
}

/**
 * The text for the seat's copy of the link `source`. Undefined where the seat needs a copy of what lies behind the link: of
 * what only another work tree has, and of an ignored file or a folder of dependencies that is kept elsewhere.
 */
function aimLink(name: string, source: string, relocation: Relocation, isOutermost: boolean): string | undefined {
  const { from, to, followed } = relocation;
  delete followed[name];
  const [text, link] = [fs.readlinkSync(source), path.join(to, name)];
  const led = path.resolve(path.dirname(source), text);
  const own = findInSeat(led, relocation);
  const needsCopy = own
    ? !isWithin(from, led) && (own === link || !statOrNothing(from + own.slice(to.length)))
    : isOutermost && (isDependency(from, name) || statOrNothing(realPath(led))?.isFile());
  if (needsCopy && fs.existsSync(led)) {
    followed[name] = fs.realpathSync(led);
    return undefined;
  }
  return path.resolve(path.dirname(link), text) === (own ?? led) ? text : (own ?? led);
}

/** The scripts of a virtual environment or of pnpm, Python's editable installs, and what uv and pnpm compare before a run. */
const NAMES_A_PATH = [
  ...['*/bin/*', '*/.bin/*', '*.pth', '*.egg-link', '*/_*editable*.py', '*/direct_url.json'],
  '*/.pnpm-workspace-state*.json',
];
const NAMING = new RegExp(`^(${NAMES_A_PATH.join('|').replaceAll('.', '\\.').replaceAll('*', '.*')})$`);

/** Replaces the person's folders in a copied file that is of a kind that names them. */
function relocateText(file: string, relocation: Relocation): void {
  const stats = NAMING.test(file.slice(relocation.to.length)) ? fs.lstatSync(file) : undefined;
  if (!stats?.isFile() || stats.size > 1 << 20) return;
  const bytes = (text: string) => Buffer.from(text).toString('latin1');
  const moves = new Map(listMoves(relocation).map(([old, now]) => [bytes(old), bytes(now)]));
  const text = fs.readFileSync(file, 'latin1');
  const named = [...moves.keys()].filter((old) => text.includes(old));
  if (named.length === 0 || text.includes('\0')) return;
  // A sibling such as `project-lib` keeps its name.
  const pattern = new RegExp(`(${named.map((old) => old.replace(/\W/g, '\\$&')).join('|')})(?![\\w.-])`, 'g');
  const moved = text.replace(pattern, (old) => moves.get(old) ?? old);
  makeWritable(path.dirname(file));
  writeWhole(file, Buffer.from(moved, 'latin1'), { exactMode: stats.mode & 0o777 });
}

// Which of the files that git ignores in the person's work tree a seat gets.

/** What every tool makes again by itself, and what is disput's own. */
const NOT_NEEDED =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|\.nox|\.gradle|\.next|\.turbo|\.DS_Store)(\/|$)|^(\.disput|\.claude\/worktrees)(\/|$)/;
const DEPENDENCIES =
  /(^|\/)(node_modules|\.?venv|bower_components|Pods|\.yarn|\.pnp\.[\w.]+|[^/]+\.egg-info|vendor\/bundle)(\/|$)|(^|\/)vendor$/;

/** Git lists a folder that ignores itself, as a virtual environment may, by its entries. */
export const isDependency = (root: string, name: string): boolean =>
  DEPENDENCIES.test(name) ||
  [name, path.dirname(name)].some((each) => each !== '.' && fs.existsSync(path.join(root, each, 'pyvenv.cfg')));

/** What git lists in each repository of a seat, or in their sources, by path from the outermost. */
export async function listUntracked(
  checkout: SeatCheckout,
  side: 'seat' | 'source',
  signal: AbortSignal,
): Promise<string[]> {
  const query = ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];
  const [files, wanted] = side === 'seat' ? ['-uall', /^(!!|\?\?) /] : ['-unormal', /^!! /];
  const lists = allCheckouts(checkout).map(async (each) => {
    const place = side === 'seat' ? each : { source: each.source, root: each.source.root, index: '', overrides: [] };
    const { options, env } = aimedAt(place);
    const args = [...options, ...query, '--ignored=matching', files];
    return records(await runTool('git', args, { cwd: place.root, env, signal }), '\0')
      .filter((line) => wanted.test(line))
      .map((line) => path.join(path.relative(checkout.root, each.root), line.slice(3).replace(/\/$/, '')));
  });
  return (await Promise.all(lists)).flat();
}

/** The ignored files and folders that a seat may get. None is tracked there, or holds another work tree or the seat itself. */
export async function listIgnored(
  { origins, top, found, signal }: Checking,
  checkout: SeatCheckout,
): Promise<string[]> {
  const holdsOne = (name: string) =>
    [...origins, top].some((each) => isWithin(path.join(checkout.source.root, name), each));
  const ignored = await listUntracked(checkout, 'source', signal);
  return ignored.filter((name) => !NOT_NEEDED.test(name) && !found.tracked.has(name) && !holdsOne(name));
}

/** Anything of this size but dependencies is data, or the output of builds. */
export async function isTooLarge(place: string): Promise<boolean> {
  const stats = fs.existsSync(place) ? fs.statSync(place) : undefined;
  if (!stats?.isDirectory()) return (stats?.size ?? 0) > 1 << 30;
  return Number.parseInt(await runTool('du', ['-sk', place], { cwd: '/' }).catch(() => '0'), 10) > 1 << 20;
}

interface Mirroring {
  from: string;
  to: string;
  names: string[];
  /** Files whose times say until when `from` and `to` were known to be the same. */
  stamps: [from: string, to: string];
  /** Leaves the changes deep inside `from` to a later call. */
  skipsScan?: boolean;
  pool: string;
  /** Points the copies' links and scripts at `to`. */
  relocation?: Relocation;
  signal: AbortSignal;
}

export const isDiskFull = (error: unknown): boolean =>
  /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(`${error} ${(error as { fix?: string }).fix}`);

/** What cannot be read, or is not there, is passed over. */
async function find(places: string[], test: string[], signal: AbortSignal): Promise<string[]> {
  let found = '';
  for (let at = 0; at < places.length; at += 500) {
    const args = ['-c', 'find "$@" -print0; true', 'sh', ...places.slice(at, at + 500), ...test];
    found += await runTool('sh', args, { cwd: '/', signal });
  }
  return records(found, '\0');
}

/** The paths that have changed on either side since the stamps, and the folders above them. */
async function findTouched(mirroring: Mirroring): Promise<Set<string>> {
  const { from, to, names, stamps, skipsScan, relocation, signal } = mirroring;
  const present = names.filter((name) => statOrNothing(path.join(to, name)));
  const sides = [
    { stamp: stamps[1], root: to, name: '', inside: present },
    { stamp: stamps[0], root: from, name: '', inside: present },
    ...Object.entries(relocation?.followed ?? {}).map(([name, root]) => ({
      stamp: stamps[0],
      root,
      name,
      inside: [''],
    })),
  ];
  const touched = new Set<string>();
  const scans = sides.slice(0, skipsScan ? 1 : undefined).map(async ({ stamp, root, name, inside }) => {
    const places = inside.map((each) => path.join(root, each));
    for (const file of await find(places, fs.existsSync(stamp) ? ['-cnewer', stamp] : [], signal))
      addWithFolders(touched, path.join(name, path.relative(root, file)));
  });
  await Promise.all(scans);
  return touched;
}

/** A tree can have a link where the person has a folder, and a copy must not go through it. */
function makeFolderFor(root: string, name: string): boolean {
  const folder = path.dirname(name);
  if (folder === '.') return true;
  if (!makeFolderFor(root, folder)) return false;
  const found = statOrNothing(path.join(root, folder));
  if (!found) fs.mkdirSync(path.join(root, folder));
  return found?.isDirectory() ?? true;
}

const isBehindLink = (root: string, name: string): boolean =>
  realPath(path.join(root, path.dirname(name))) !== path.join(realPath(root), path.dirname(name));

/** A folder that was moved into place has no new times inside, but its own time tells it from the one that was copied. */
const looksSame = (a: fs.Stats, b: fs.Stats) =>
  Math.abs(a.mtimeMs - b.mtimeMs) < 1 && (a.isDirectory() ? b.isDirectory() : b.isFile() && a.size === b.size);

/** Gives the paths that could not be copied, such as another user's files. */
export async function mirror(mirroring: Mirroring): Promise<string[]> {
  const { from, to, names, stamps, pool, relocation, signal } = mirroring;
  const began = `${stamps[0]}.next`;
  writeWhole(began, '');
  const touched = await findTouched(mirroring);
  const leftOut: string[] = [];

  async function copyFolder(name: string, source: string, target: string): Promise<void> {
    try {
      await runTool('cp', ['-pRP', source, target], { cwd: '/', env: { LC_ALL: 'C' }, signal });
    } finally {
      const named = NAMES_A_PATH.flatMap((glob) => ['-o', '-path', glob]);
      const tests = ['(', '-type', 'l', ...named, ')', '!', '-type', 'd'];
      for (const file of relocation ? await find([target], tests, signal) : []) {
        const rest = file.slice(target.length);
        if (statOrNothing(file)?.isSymbolicLink()) await update(name + rest, source + rest);
        else if (relocation) relocateText(file, relocation);
      }
    }
  }

  async function copy(name: string, source: string): Promise<void> {
    const target = path.join(to, name);
    const [wanted, present] = [statOrNothing(source), statOrNothing(target)];
    if (wanted?.isSymbolicLink()) {
      const text = relocation ? aimLink(name, source, relocation, names.includes(name)) : fs.readlinkSync(source);
      if (text === undefined) return copy(name, relocation?.followed[name] ?? '');
      if (present?.isSymbolicLink() && fs.readlinkSync(target) === text) return;
      discard(pool, target);
      return fs.symlinkSync(text, target);
    }
    if (wanted && present && !touched.has(name) && looksSame(wanted, present)) return;
    if (wanted?.isDirectory() && present?.isDirectory()) {
      makeWritable(target);
      for (const entry of new Set([...listFolder(source), ...listFolder(target)]))
        await update(`${name}/${entry}`, path.join(source, entry));
      return fs.utimesSync(target, wanted.atimeMs / 1000, wanted.mtimeMs / 1000);
    }
    discard(pool, target);
    if (wanted?.isDirectory()) return copyFolder(name, source, target);
    if (!wanted?.isFile()) return;
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(target, wanted.atimeMs / 1000, wanted.mtimeMs / 1000);
    if (relocation) relocateText(target, relocation);
  }

  const update = (name: string, source: string): Promise<void> =>
    copy(name, source).catch((error) => {
      if (signal.aborted || isDiskFull(error)) throw error;
      leftOut.push(name);
    });

  // Without a relocation, a seat's program has made `from`, and its links may lead to what the sandbox hides.
  const reachable = relocation ? names : names.filter((name) => !isBehindLink(from, name));
  for (const name of reachable) if (makeFolderFor(to, name)) await update(name, path.join(from, name));
  if (!mirroring.skipsScan) fs.renameSync(began, stamps[0]);
  writeWhole(stamps[1], '');
  return leftOut;
}
