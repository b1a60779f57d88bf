import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../../base/errors.js';
import { hooksDirectory, hooksPathScope } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { sharedFolder, sharedPath } from '../../record/layout.js';
import { readSeatLabel } from '../../record/seat.js';
import { guardFiles } from './files.js';
import { AWAKE_ONLY, isDormant } from './modes.js';
import { holds } from './own-files.js';
import { foreignHooks } from './project-hooks.js';

const REINSTALL = 'run `disput init`';

const OVERRIDES: Record<string, string> = {
  worktree: 'run `git config --worktree --unset core.hooksPath`, then `disput init`',
  command: 'it comes from the environment: unset GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS',
};

/** Why the guard is not live and current in this work tree, if it is not. */
export function hooksFault(repo: Repo): Failure | undefined {
  // The runner installs a seat's guard, and watches it.
  if (readSeatLabel(repo)) return undefined;
  if (!fs.existsSync(sharedPath(repo, 'config'))) return new Failure('the hooks are not installed', REINSTALL);
  const directory = hooksDirectory(repo);
  if (directory !== sharedPath(repo, 'hooks')) {
    const fix = OVERRIDES[hooksPathScope(repo)] ?? REINSTALL;
    return new Failure(`the hooks are switched off: git takes its hooks from ${directory}`, fix);
  }
  const foreign = foreignHooks(repo);
  if (foreign.length > 0) {
    const fix = `${REINSTALL}, which keeps both: that one's hooks and the guard`;
    return new Failure(`another program has written into disput's hooks directory: ${foreign.join(', ')}`, fix);
  }
  const due = Object.entries(guardFiles(repo)).filter(([name]) => !(name in AWAKE_ONLY && isDormant(repo)));
  const [stale] = due.find(([name, text]) => !holds(path.join(sharedFolder(repo), name), text)) ?? [];
  if (!stale) return undefined;
  return new Failure(
    `the hooks are damaged or from another version of disput: ${path.join(sharedFolder(repo), stale)}`,
    REINSTALL,
  );
}
