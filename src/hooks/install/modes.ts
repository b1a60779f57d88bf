// The guard is awake, or dormant: then git has no reference-transaction hook to call, and no config hook.

import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../../base/files.js';
import type { Repo } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { contentOf, put } from './own-files.js';
import { adoptForeignHooks, findProjectHook, foreignHooks, refreshProjectHooks } from './project-hooks.js';

export const REF_SHIM = 'hooks/reference-transaction';
export const CONFIG_HOOKS = 'modes/hooks.config';

/** What only a guard that is awake has, and the spare copy of each, with which a hook can wake it. */
export const AWAKE_ONLY = {
  [REF_SHIM]: 'modes/reference-transaction.spare',
  [CONFIG_HOOKS]: 'modes/hooks.config.spare',
} as const;

const DORMANT = 'modes/dormant';

const locate = (repo: Repo, name: string) => path.join(sharedFolder(repo), name);

export const isDormant = (repo: Repo): boolean => fs.existsSync(locate(repo, DORMANT));

/** False without hooks, and in a seat. */
export const hasModes = (repo: Repo): boolean =>
  Object.values(AWAKE_ONLY).every((spare) => fs.existsSync(locate(repo, spare)));

export function wakeGuard(repo: Repo): void {
  if (!isDormant(repo) || !hasModes(repo)) return;
  if (foreignHooks(repo).includes('reference-transaction')) adoptForeignHooks(repo, refreshProjectHooks(repo));
  for (const [name, spare] of Object.entries(AWAKE_ONLY)) put(repo, name, contentOf(locate(repo, spare)) ?? '');
  remove(locate(repo, DORMANT));
}

/** A shim stays only to call a reference-transaction hook of the project's. */
export function makeDormant(repo: Repo): void {
  put(repo, DORMANT, '');
  remove(locate(repo, CONFIG_HOOKS));
  const forward = findProjectHook(repo, 'reference-transaction') && contentOf(sharedPath(repo, 'forward'));
  if (foreignHooks(repo).includes('reference-transaction')) return;
  if (forward) put(repo, REF_SHIM, forward);
  else remove(locate(repo, REF_SHIM));
}
