// Plain files, in the git directory or the work tree.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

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
export function loadJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

export const saveJson = (file: string, value: unknown): void => writeWhole(file, `${JSON.stringify(value)}\n`);

/** Follows no link at the end. Undefined also where a file stands in place of one of its folders. */
export function statOrNothing(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Runs `work` with an empty folder, which is removed afterwards. */
export function withTempFolder<T>(work: (folder: string) => T): T {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'disput-'));
  try {
    return work(folder);
  } finally {
    remove(folder);
  }
}
