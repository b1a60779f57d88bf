import fs from 'node:fs';
import path from 'node:path';
import { isTurnedOn } from './config.js';
import type { Repo } from './repo.js';
import { git, records } from './run.js';
import { withOwnIndex } from './snapshot.js';

/** Tracked files that differ from the index, but that `git status` passes over: assume-unchanged, skip-worktree. */
export function hiddenChanges(repo: Repo): string[] {
  const flagged = records(git(repo, ['ls-files', '--stage', '-v', '-z']), '\0').filter((line) => /^[a-zS]/.test(line));
  if (flagged.length === 0) return [];
  const sparse = isTurnedOn(repo, 'core.sparseCheckout');
  const present = (line: string) => fs.existsSync(path.join(repo.root, line.slice(line.indexOf('\t') + 1)));
  const entries = flagged.filter((line) => !sparse || present(line)).map((line) => `${line.slice(2)}\0`);
  return withOwnIndex(repo, (env) => {
    git(repo, ['update-index', '-z', '--index-info'], { env, input: entries.join('') });
    git(repo, ['update-index', '-q', '--refresh'], { env });
    return records(git(repo, ['diff-files', '--name-only', '-z', '--ignore-submodules=dirty'], { env }), '\0');
  });
}
