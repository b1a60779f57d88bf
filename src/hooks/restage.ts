import { type GitPlace, git, records } from '../git/repo.js';

/**
 * Runs the project's pre-commit hook, and stages what it reformats in the files of the commit. A file that differed from
 * the index before is left alone. A hook that fails just to say that it reformatted gets a second run. So does one that
 * takes a file out of the commit, which may be its own script. `undoOthers` undoes its changes to all other files.
 */
export async function passPreCommit(place: GitPlace, runHook: () => Promise<boolean>, undoOthers = false) {
  const diff = (...args: string[]) =>
    records(git(place, ['diff', '--name-only', '--no-renames', '--ignore-submodules', '-z', ...args]), '\0');
  const apply = (files: string[], ...command: string[]) =>
    files.length && git(place, [...command, '-z', '--stdin'], { input: files.join('\0') });
  const edited = new Set(diff());
  for (let isLast = false; ; isLast = true) {
    const staged = new Set(diff('--cached'));
    const passed = await runHook();
    const touched = diff().filter((file) => !edited.has(file));
    const inCommit = new Set(touched.length ? diff('--cached') : []);
    const [own, others] = [touched.filter((file) => inCommit.has(file)), touched.filter((file) => !inCommit.has(file))];
    apply(own, 'update-index', '--add', '--remove');
    if (undoOthers) apply(others, 'checkout-index', '-f', '-u');
    const hasShrunk = diff('--cached').filter((file) => staged.has(file)).length < staged.size;
    if (passed && !hasShrunk) return true;
    if (isLast || (own.length === 0 && !hasShrunk)) return false;
  }
}
