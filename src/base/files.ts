// Plain files, in the git directory or the work tree.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { orNothing } from './messages.js';

export const listFolder = (folder: string): string[] =>
  fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder).sort() : [];

export const remove = (file: string): void => fs.rmSync(file, { recursive: true, force: true });

interface Writing {
  /** Less the umask. */
  mode?: number;
  exactMode?: number;
  /** Whether it is on the disk before it takes its name, so that a power cut leaves no empty file. */
  flush?: boolean;
  /** Where the content waits for its rename. */
  draft?: string;
}

/** A reader, a kill or a full disk finds the old content or the new one, never a part. */
export function writeWhole(
  file: string,
  content: string | Uint8Array,
  { mode, exactMode, flush, draft = `${file}.${process.pid}.draft` }: Writing = {},
): void {
  const clear = () => fs.rmSync(draft, { force: true });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    // Exclusive, so that a link of that name is not followed.
    clear();
    fs.writeFileSync(draft, content, { flag: 'wx', mode, flush });
    if (exactMode !== undefined) fs.chmodSync(draft, exactMode);
    fs.renameSync(draft, file);
  } catch (error) {
    clear();
    throw error;
  }
}

/** For state that may be deleted or damaged at any time: a file that cannot be read is as good as none. */
export const loadJson = <T>(file: string): T | undefined =>
  orNothing(() => JSON.parse(fs.readFileSync(file, 'utf8'))) ?? undefined;

/** The values of a folder's JSON files, by name, without those that cannot be read. */
export const loadJsonFiles = <T>(folder: string): T[] =>
  listFolder(folder).flatMap((name) => (name.endsWith('.json') && loadJson<T>(path.join(folder, name))) || []);

export const saveJson = (file: string, value: unknown): void => writeWhole(file, `${JSON.stringify(value)}\n`);

/** Follows no link at the end. Undefined also where a file stands in place of one of its folders. */
export const statOrNothing = (file: string): fs.Stats | undefined =>
  orNothing(() => fs.lstatSync(file, { throwIfNoEntry: false }));

/** Empty for a file that cannot be read. */
export const readText = (file: string): string => orNothing(() => fs.readFileSync(file, 'utf8')) ?? '';

/** Runs `work` with an empty folder, which is removed afterwards. */
export function withTempFolder<T>(work: (folder: string) => T): T {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'disput-'));
  try {
    return work(folder);
  } finally {
    remove(folder);
  }
}

/** Whether this process may write to a file, or run it. */
export function mayAccess(file: string, mode: 'W_OK' | 'X_OK'): boolean {
  try {
    fs.accessSync(file, fs.constants[mode]);
    return true;
  } catch {
    return false;
  }
}

/** With its links followed, if it exists. */
export const realPath = (file: string): string => (fs.existsSync(file) ? fs.realpathSync(file) : file);
