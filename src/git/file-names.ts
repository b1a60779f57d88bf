// Git allows any bytes in a file's name. Node reads those that are not UTF-8 as U+FFFD, and then cannot find the file.

import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../base/errors.js';
import { listOf } from '../base/text.js';
import { nameOf } from './objects.js';
import type { Repo } from './repo.js';
import { git, records } from './run.js';

const listMisnamed = ({ root }: Repo, files: string[]): string[] =>
  files.filter((file) => file.includes('\ufffd') && !fs.lstatSync(path.join(root, file), { throwIfNoEntry: false }));

export function assertWellNamed(repo: Repo, files: string[], exitCode?: number): void {
  const misnamed = listMisnamed(repo, files);
  if (misnamed.length)
    throw new Failure(`a file's name is not UTF-8: ${listOf(misnamed)}`, 'rename it, or have git ignore it', exitCode);
}

/** The names as git has them, each followed by a NUL, for a command that reads `-z --stdin`. */
export function encodeNames(repo: Repo, files: string[]): Buffer {
  const misnamed = new Set(listMisnamed(repo, files));
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const all = misnamed.size ? records(git(repo, list, { encoding: 'latin1' }), '\0') : [];
  const raw = all.filter((key) => misnamed.has(nameOf(key))).map((key) => Buffer.from(`${key}\0`, 'latin1'));
  return Buffer.concat([Buffer.from(files.map((file) => (misnamed.has(file) ? '' : `${file}\0`)).join('')), ...raw]);
}
