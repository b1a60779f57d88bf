// When the guard may be dormant: the config says `between_disputes: false`, and no dispute is open.

import path from 'node:path';
import { Failure } from '../base/errors.js';
import { listFolder } from '../base/files.js';
import { CONFIG, TURNS } from '../base/paths.js';
import { listRefs } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import type { State } from '../protocol/state.js';
import { readWorkFile } from '../record/work-file.js';
import { readConfig } from '../schema/config.js';
import { isIdleAndMarked, isLenient, readMarkedConfig } from './cache.js';
import { hasModes, makeDormant, wakeGuard } from './install/modes.js';
import { listBranchLocks } from './runner.js';

/** The HEAD of each work tree, this one's first. */
const listHeads = (repo: Repo): string[] => [
  'HEAD',
  ...listFolder(path.join(repo.commonDir, 'worktrees')).map((id) => `worktrees/${id}/HEAD`),
  ...(repo.gitDir === repo.commonDir ? [] : ['main-worktree/HEAD']),
];

/** The different objects that some revisions have at a path. */
function findObjects(repo: Repo, revisions: string[], file: string, type: 'blob' | 'tree'): string[] {
  const input = revisions.map((revision) => `${revision}:${file}\n`).join('');
  const found = git(repo, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input });
  return [...new Set(found.match(new RegExp(`(?<=^${type} )[0-9a-f]+$`, 'gm')))];
}

const readConfigs = (repo: Repo, revisions: string[]) =>
  Promise.all(findObjects(repo, revisions, CONFIG, 'blob').map((id) => readMarkedConfig(repo, id)));

/** Undefined where nothing that is checked out has a config, and the guard stays as it is. */
async function isGuardNeeded(repo: Repo): Promise<boolean | undefined> {
  const heads = listHeads(repo);
  const configs = await readConfigs(repo, heads);
  if (!configs.every(isLenient)) return true;
  const branches = [...listRefs(repo, 'refs/heads').values()];
  for (const turns of findObjects(repo, [...heads, ...branches], TURNS, 'tree')) {
    if (!(await isIdleAndMarked(repo, turns))) return true;
  }
  if (configs.length) return false;
  // The config that `init` has just written counts, unless it would overrule a committed one.
  const saved = readWorkFile(repo, CONFIG);
  if (!saved) return undefined;
  if (!isLenient(readConfig(saved))) return true;
  return (await readConfigs(repo, branches)).every(isLenient) ? false : undefined;
}

/** Wakes the guard or makes it dormant, as the repository now demands. */
export async function adjustGuard(repo: Repo): Promise<void> {
  if (!hasModes(repo)) return;
  const hasRunner = () => listBranchLocks(repo).length > 0;
  try {
    const isNeeded = hasRunner() || (await isGuardNeeded(repo));
    if (isNeeded === false) makeDormant(repo);
    // A runner may have started meanwhile.
    if (isNeeded || hasRunner()) wakeGuard(repo);
  } catch (error) {
    // In a sandbox the git directory is read-only. What else is wrong, the command that follows will say.
    if (!(error instanceof Failure || (error instanceof Error && 'syscall' in error))) throw error;
  }
}

/** Wakes the guard for a commit from or to one of these states. */
export function wakeFor(repo: Repo, ...states: State[]): void {
  if (states.some(({ open, config }) => open.length > 0 || (config && !isLenient(config)))) wakeGuard(repo);
}
