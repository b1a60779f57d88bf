// Makes some files and folders of one tree the same as in another, and copies only what has changed on either side. Copies,
// since through a link a seat would change the person's files, and a workspace's packages would be the person's code.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, statOrNothing, writeWhole } from '../base/files.js';
import { runTool } from '../base/tools.js';
import { records } from '../git/run.js';
import { addWithFolders } from './checkout.js';
import { discard, makeWritable } from './pool.js';
import type { Relocation } from './relocate.js';
import { aimLink, NAMES_A_PATH, relocateText } from './relocate.js';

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
async function findTouched({
  from,
  to,
  names,
  stamps,
  skipsScan,
  relocation,
  signal,
}: Mirroring): Promise<Set<string>> {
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
      const tests = [
        '(',
        '-type',
        'l',
        ...NAMES_A_PATH.flatMap((glob) => ['-o', '-path', glob]),
        ')',
        '!',
        '-type',
        'd',
      ];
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

  for (const name of names) if (makeFolderFor(to, name)) await update(name, path.join(from, name));
  if (!mirroring.skipsScan) fs.renameSync(began, stamps[0]);
  writeWhole(stamps[1], '');
  return leftOut;
}
