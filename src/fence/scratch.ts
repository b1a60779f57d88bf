import os from 'node:os';
import path from 'node:path';
import { orNothing } from '../base/errors.js';
import { mayAccess, remove } from '../base/files.js';
import { ownPath } from '../record/layout.js';
import type { Mark, Place } from './types.js';

export const isWritable = (folder: string): boolean => mayAccess(folder, 'W_OK');

/**
 * The folder for one call's shims and git config. The temporary folder may be mounted noexec, so it comes second; but
 * PATH has no way to quote a colon.
 */
export const scratchFolder = ({ gitDir }: Place, { id }: Mark): string =>
  gitDir.includes(':') || !isWritable(gitDir)
    ? path.join(os.tmpdir(), `disput-fence-${id}`)
    : ownPath({ gitDir }, 'fence', id);

export function removeFolders(folders: string[]): void {
  // A read-only folder that the program left in its TMPDIR must not cost its result.
  for (const folder of folders) orNothing(() => remove(folder));
}
