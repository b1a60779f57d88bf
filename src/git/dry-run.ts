// Git commands that call the hooks, and change no ref whatever the hooks answer.
import { PUSH_ALONE } from './push.js';
import type { Repo } from './repo.js';
import { type GitResult, git, tryGit } from './run.js';

const AUTHOR = 'disput <> 0 +0000';

/** A commit with no parent and one file, on no branch. It is always the same, and `git gc` drops it. */
export function looseCommit(repo: Repo, file: string, text: string): string {
  let entry = `100644 blob ${git(repo, ['hash-object', '-w', '--stdin'], { input: text })}`;
  let tree = '';
  for (const name of file.split('/').reverse()) {
    tree = git(repo, ['mktree'], { input: `${entry}\t${name}\n` });
    entry = `040000 tree ${tree}`;
  }
  const input = `tree ${tree}\nauthor ${AUTHOR}\ncommitter ${AUTHOR}\n\nTry the hooks\n`;
  return git(repo, ['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
}

export const dryRunUpdate = (repo: Repo, ref: string, id: string): GitResult =>
  tryGit(repo, ['update-ref', '--stdin'], { input: `start\ncreate ${ref} ${id}\nprepare\nabort\n` });

/** To the repository itself. */
export const dryRunPush = (repo: Repo, ref: string, id: string): GitResult =>
  tryGit(repo, [...PUSH_ALONE, '--dry-run', '--no-signed', '.', `${id}:${ref}`]);
