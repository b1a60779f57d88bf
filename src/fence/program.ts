import fs from 'node:fs';
import path from 'node:path';
import { mayAccess } from '../base/files.js';

/** What `execvp` searches when PATH is unset. */
export const DEFAULT_PATH = '/usr/bin:/bin';

/** Most candidates are absent, and existsSync says so without the cost of an exception. */
const isProgram = (file: string): boolean =>
  fs.existsSync(file) && mayAccess(file, 'X_OK') && fs.statSync(file).isFile();

/** Returns a test of whether a shell at `root`, with this PATH, would find a program. */
export function programFinder(root: string, searchPath: string): (program: string) => boolean {
  const folders = [...new Set(searchPath.split(':'))].map((folder) => path.resolve(root, folder));
  return (program) =>
    program.includes('/')
      ? isProgram(path.resolve(root, program))
      : folders.some((folder) => isProgram(`${folder}/${program}`));
}
