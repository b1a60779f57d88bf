import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from '../../base/files.js';
import { hooksDirectory, includeLast, removeInclude } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { branchOfSeat } from '../runner.js';
import { hooksFault } from './fault.js';
import { guardFiles, recordNode } from './files.js';
import { INCLUDE, ON_DEMAND } from './hook-names.js';
import { awaitsPreCommit, PRE_COMMIT_INSTALL } from './managers.js';
import { wakeGuard } from './modes.js';
import { isShim, put } from './own-files.js';
import { adoptForeignHooks, refreshProjectHooks } from './project-hooks.js';
import { FORWARD_SHIM } from './scripts.js';
import refresh from './sh/refresh.sh';
import { unshareHooks } from './share.js';

/** Installs the guard, or brings it up to date, and leaves it awake. Gives notes for the user. */
export function installHooks(repo: Repo): string[] {
  // An agent's `npm install` may run `disput init`, and the runner would take any change for tampering.
  if (branchOfSeat(repo)) return ['a seat keeps the hooks that the runner gave it'];
  const files = guardFiles(repo);
  fs.mkdirSync(sharedPath(repo, 'hooks'), { recursive: true });
  put(repo, 'refresh', refresh);
  put(repo, 'forward', FORWARD_SHIM);
  const project = refreshProjectHooks(repo);
  const notes = adoptForeignHooks(repo, project);

  recordNode(repo, files['guard.cjs']);
  for (const [name, content] of Object.entries(files)) put(repo, name, content);
  wakeGuard(repo);
  for (const name of listFolder(sharedPath(repo, 'hooks'))) {
    const file = sharedPath(repo, 'hooks', name);
    if (`hooks/${name}` in files || !isShim(file)) continue;
    if (ON_DEMAND.includes(name) && isNeeded(repo, project, name)) put(repo, `hooks/${name}`, FORWARD_SHIM);
    else fs.rmSync(file, { force: true });
  }
  if (hooksDirectory(repo) !== sharedPath(repo, 'hooks')) includeLast(repo, INCLUDE);
  refreshProjectHooks(repo);

  const fault = hooksFault(repo);
  if (fault) throw fault;
  if (awaitsPreCommit(repo, project))
    notes.push(`to install the pre-commit framework beside disput: ${PRE_COMMIT_INSTALL}`);
  return notes;
}

/** A folder of project hooks in the work tree may hold the hook in another worktree. */
function isNeeded(repo: Repo, project: string, hook: string): boolean {
  const inWorkTree = project.startsWith(repo.root + path.sep) && !project.startsWith(repo.commonDir + path.sep);
  return inWorkTree || fs.existsSync(path.join(project, hook));
}

/** What is no part of the guard, and may exist nowhere else. */
const KEPT = ['logs', 'runs', 'set-aside', 'state', 'queue', 'reviews'];

/** Removes the guard. */
export function uninstallHooks(repo: Repo): string[] {
  const notes = unshareHooks(repo);
  if (fs.existsSync(sharedPath(repo, 'hooks'))) {
    put(repo, 'refresh', refresh);
    put(repo, 'forward', FORWARD_SHIM);
    notes.push(...adoptForeignHooks(repo, refreshProjectHooks(repo)));
  }
  removeInclude(repo, INCLUDE);
  for (const name of listFolder(sharedFolder(repo))) {
    if (!KEPT.includes(name)) fs.rmSync(path.join(sharedFolder(repo), name), { recursive: true, force: true });
  }
  if (fs.existsSync(sharedFolder(repo)) && listFolder(sharedFolder(repo)).length === 0)
    fs.rmdirSync(sharedFolder(repo));
  return notes;
}
