import fs from 'node:fs';
import path from 'node:path';

/** What `execvp` searches when PATH is unset. */
export const DEFAULT_PATH = '/usr/bin:/bin';

function isProgram(file: string): boolean {
  // Most candidates are absent, and existsSync says so without the cost of an exception.
  if (!fs.existsSync(file)) return false;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Returns a test of whether a shell at `root`, with this PATH, would find a program. */
export function programFinder(root: string, searchPath: string): (program: string) => boolean {
  const folders = [...new Set(searchPath.split(':'))].map((folder) => path.resolve(root, folder));
  return (program) =>
    program.includes('/')
      ? isProgram(path.resolve(root, program))
      : folders.some((folder) => isProgram(`${folder}/${program}`));
}
