// Gives a seat what git ignores in the person's work tree. Copies, since through a link a seat would change the person's
// files, and a workspace's own packages would resolve to the person's code.

import fs from 'node:fs';
import path from 'node:path';
import { remove, writeWhole } from '../base/files.js';
import { runTool } from '../base/tools.js';
import { isWithin } from '../fence/sandbox/settings.js';
import type { Repo } from '../git/repo.js';
import { records } from '../git/run.js';
import { findSubmodule } from './checkout.js';
import { relocateLink } from './links.js';
import { relocateVenv } from './python.js';

/** What every tool makes again by itself, and what is disput's own. */
const NOT_NEEDED =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.tox|\.nox|\.gradle|\.next|\.turbo|\.DS_Store)(\/|$)|^\.disput\/|^\.claude\/worktrees\//;
/** Git lists a folder that ignores itself, as uv's `.venv` does, by its entries. */
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor)$|(^|\/)(node_modules|\.?venv)\//;
/** Anything else of this size is data, or the output of builds. */
const LARGEST_KIB = 1 << 20;
/** Short enough for a command line. */
const AT_ONCE = 500;

async function listOwnIgnored(repo: Repo, signal?: AbortSignal): Promise<string[]> {
  const env = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: repo.root, GIT_INDEX_FILE: undefined };
  const args = [
    '--no-optional-locks',
    'status',
    '--porcelain',
    '-z',
    '--ignored=matching',
    '-unormal',
    '--ignore-submodules=all',
  ];
  const lines = records(await runTool('git', args, { cwd: repo.root, env, signal }), '\0');
  return lines.filter((line) => line.startsWith('!! ')).map((line) => line.slice(3).replace(/\/$/, ''));
}

async function listIgnored(repo: Repo, submodules: string[], signal?: AbortSignal): Promise<string[]> {
  const lists = [await listOwnIgnored(repo, signal)];
  for (const folder of submodules) {
    const submodule = findSubmodule(path.join(repo.root, folder));
    if (submodule) lists.push((await listOwnIgnored(submodule, signal)).map((name) => `${folder}/${name}`));
  }
  return lists.flat();
}

/** Runs a program over many paths, and gives the records that it prints. */
async function overAll(names: string[], run: (paths: string[]) => Promise<string>): Promise<string> {
  let output = '';
  for (let at = 0; at < names.length; at += AT_ONCE)
    output += await run(names.slice(at, at + AT_ONCE).map((name) => `./${name}`));
  return output;
}

/** Those of `names` in which anything has changed since the file `stamp` was written. */
async function changedSince(stamp: string, cwd: string, names: string[], signal?: AbortSignal): Promise<string[]> {
  const found = await overAll(names, (paths) =>
    runTool('find', [...paths, '-cnewer', stamp, '-print0'], { cwd, signal }),
  );
  const touched = new Set<string>();
  for (let file of records(found, '\0').map((each) => each.slice(2))) {
    for (; file !== '.' && !touched.has(file); file = path.dirname(file)) touched.add(file);
  }
  return names.filter((name) => touched.has(name));
}

async function findTooLarge(cwd: string, names: string[], signal?: AbortSignal): Promise<string[]> {
  const sizes = await overAll(
    names.filter((name) => !DEPENDENCIES.test(name)),
    (paths) => runTool('du', ['-sk', ...paths], { cwd, signal }),
  );
  return [...sizes.matchAll(/^(\d+)\t\.\/(.*)$/gm)].flatMap(([, kib, name = '']) =>
    Number(kib) > LARGEST_KIB ? [name] : [],
  );
}

const isThere = (place: string) => fs.lstatSync(place, { throwIfNoEntry: false }) !== undefined;

/** A commit can have a link where the person has a folder, and a copy must not go through it. */
function makeFolderFor(root: string, name: string): boolean {
  const folder = path.dirname(name);
  if (folder === '.') return true;
  if (!makeFolderFor(root, folder)) return false;
  const found = fs.lstatSync(path.join(root, folder), { throwIfNoEntry: false });
  if (!found) fs.mkdirSync(path.join(root, folder));
  return found?.isDirectory() ?? true;
}

/** Points the links and the virtual environments among fresh copies at the seat. `wanted` has the older copies too. */
async function relocate(from: Repo, seat: Repo, copied: string[], wanted: string[]): Promise<void> {
  const inSeat = (name: string) => path.join(seat.root, name);
  const marksVenv = (file: string) => path.basename(file) === 'pyvenv.cfg';
  const marks = new Set(wanted.filter(marksVenv).map(inSeat));
  async function visit(place: string, kind?: fs.Stats | fs.Dirent): Promise<void> {
    if (kind?.isSymbolicLink()) relocateLink(place, from.root, seat.root);
    else if (kind?.isDirectory()) {
      const entries = await fs.promises.readdir(place, { withFileTypes: true }).catch(() => []);
      for (const entry of entries) await visit(path.join(place, entry.name), entry);
    } else if (marksVenv(place)) marks.add(place);
  }
  const copies = copied.map(inSeat);
  for (const copy of copies) await visit(copy, fs.lstatSync(copy, { throwIfNoEntry: false }));
  const isNew = (file: string) => copies.some((copy) => isWithin(copy, file));
  for (const mark of marks) relocateVenv(path.dirname(mark), from.root, seat.root, isNew);
}

/** Makes the seat's ignored files the same as those of `from`, copying only what has changed. Gives what it had to leave out. */
export async function copyDependencies(
  from: Repo,
  seat: Repo,
  stamp: string,
  { also = [], submodules, signal }: { also?: string[]; submodules: string[]; signal?: AbortSignal },
): Promise<string[]> {
  const wanted = [...new Set([...(await listIgnored(from, submodules, signal)), ...also])].filter(
    (name) => !NOT_NEEDED.test(name),
  );
  const present = new Set(fs.existsSync(stamp) ? await listIgnored(seat, submodules, signal) : []);
  const both = wanted.filter((name) => present.has(name));
  const stale = await Promise.all(
    [from, seat].map(({ root }) => changedSince(stamp, root, both, signal).catch(() => both)),
  );
  const fresh = new Set(both);
  for (const name of stale.flat()) fresh.delete(name);
  for (const name of present) if (!fresh.has(name)) remove(path.join(seat.root, name));

  const missing = wanted.filter((name) => !isThere(path.join(seat.root, name)));
  const leftOut = await findTooLarge(from.root, missing, signal).catch((): string[] => []);
  const copied = missing.filter((each) => !leftOut.includes(each) && makeFolderFor(seat.root, each));
  for (const name of copied) {
    const [source, target] = [path.join(from.root, name), path.join(seat.root, name)];
    try {
      if (fs.lstatSync(source).isFile()) fs.cpSync(source, target, { preserveTimestamps: true });
      else await runTool('cp', ['-pRP', source, target], { cwd: seat.root, signal });
    } catch (error) {
      // A socket, a file of another user's, or one that has just been removed.
      if (signal?.aborted) throw error;
      leftOut.push(name);
    }
  }
  await relocate(from, seat, copied, wanted);
  writeWhole(stamp, '');
  return leftOut;
}
