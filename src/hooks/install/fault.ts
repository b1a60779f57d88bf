import fs from 'node:fs';
import path from 'node:path';
import { hooksDirectory, hooksPathScope } from '../../git/config.js';
import type { Repo } from '../../git/repo.js';
import { Failure } from '../../schema/problem.js';
import { guardFiles, holds } from './files.js';
import { foreignHooks } from './former.js';
import { COMPILED } from './launcher.js';
import { installed } from './layout.js';

const REINSTALL = 'run `disput init`';

const OVERRIDES: Record<string, string> = {
  worktree: 'run `git config --worktree --unset core.hooksPath`, then `disput init`',
  command: 'it comes from the environment: unset GIT_CONFIG_COUNT and GIT_CONFIG_PARAMETERS',
};

/** Why the guard is not live and current in this work tree, if it is not. */
export function hooksFault(repo: Repo): Failure | undefined {
  if (!fs.existsSync(installed(repo, 'config'))) return new Failure('the hooks are not installed', REINSTALL);
  const directory = hooksDirectory(repo);
  if (directory !== installed(repo, 'hooks')) {
    const fix = OVERRIDES[hooksPathScope(repo)] ?? REINSTALL;
    return new Failure(`the hooks are switched off: git takes its hooks from ${directory}`, fix);
  }
  const foreign = foreignHooks(repo);
  if (foreign.length > 0) {
    const fix = `${REINSTALL}, which keeps both: that one's hooks and the guard`;
    return new Failure(`another program has written into disput's hooks directory: ${foreign.join(', ')}`, fix);
  }
  const [stale] = Object.entries(guardFiles(repo)).find(([name, text]) => !holds(installed(repo, name), text)) ?? [];
  if (!stale) return undefined;
  return new Failure(`the hooks are damaged or from another version of disput: ${installed(repo, stale)}`, REINSTALL);
}

/** The files and folders whose change switches the guard off or edits it. Some may not exist. */
export function hookFiles(repo: Repo): string[] {
  const own = ['config', 'anchor.config', 'absolute.config', 'paths', 'guard.cjs', 'launch.cjs', 'refresh', 'forward'];
  return [
    path.join(repo.commonDir, 'config'),
    path.join(repo.gitDir, 'config.worktree'),
    ...[...own, COMPILED, 'former', 'hooks', 'config-hooks'].map((name) => installed(repo, name)),
  ];
}
