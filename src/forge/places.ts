// A forge takes a comment only on a file of the request's diff, and on a line only if the diff shows it.
import { changedFiles } from '../git/diff.js';

import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';

export interface DiffPlace {
  path: string;
  oldPath: string;
  /** Absent for the file as a whole. */
  line?: number;
  /** Where an unchanged line was before. */
  oldLine?: number;
}

const DIFF = ['--literal-pathspecs', 'diff-tree', '-r', '--find-renames'];

function findLine(patch: string, wanted: number): Pick<DiffPlace, 'line' | 'oldLine'> | undefined {
  let [oldLine, line] = [Number.NaN, Number.NaN];
  for (const text of patch.split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [oldLine, line] = [Number(hunk[1]), Number(hunk[2])];
    if (line === wanted && text[0] === '+') return { line };
    if (line === wanted && text[0] === ' ') return { line, oldLine };
    if (text[0] === ' ' || text[0] === '-') oldLine++;
    if (text[0] === ' ' || text[0] === '+') line++;
  }
  return undefined;
}

/** Gives a function that tells where a comment can go, the best first: the line, its file, and the diff's first file. */
export function placesInDiff(repo: Repo, base: string, head: string): (file?: string, line?: number) => DiffPlace[] {
  const files = changedFiles(repo, [base, head]).map(({ path, from = path }) => ({ path, oldPath: from }));
  return (file, line) => {
    const found = files.find(({ path }) => path === file) ?? files.find(({ oldPath }) => oldPath === file);
    if (!found) return files.slice(0, 1);
    const patch = () => git(repo, [...DIFF, '--unified=3', base, head, '--', found.path, found.oldPath]);
    const shown = line && found.path === file && findLine(patch(), line);
    return [...new Set([...(shown ? [{ ...found, ...shown }] : []), found, ...files.slice(0, 1)])];
  };
}
