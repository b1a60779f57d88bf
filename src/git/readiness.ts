// What would make every commit in a work tree fail.

import { Failure } from '../base/errors.js';
import { operationOf } from './in-progress.js';
import type { Repo } from './repo.js';
import { tryGit } from './run.js';

export function assertIdentity(repo: Repo): void {
  if (['AUTHOR', 'COMMITTER'].every((who) => tryGit(repo, ['var', `GIT_${who}_IDENT`]).code === 0)) return;
  const fix = 'git config --global user.name "Your Name"\ngit config --global user.email you@example.com';
  throw new Failure('git has no identity to commit with', fix);
}

export function assertNoOperation(repo: Repo): void {
  const name = operationOf(repo)?.name.replace(' --apply', '');
  if (!name) return;
  throw new Failure(
    `a git ${name} is in progress`,
    `end it with \`git ${name} --continue\` or \`git ${name} --abort\``,
  );
}
