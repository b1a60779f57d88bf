import path from 'node:path';
import { Failure } from '../../base/errors.js';
import type { Repo } from '../../git/repo.js';
import { openRepo } from '../../git/repo.js';
import { uninstallHooks } from '../../hooks/install/index.js';
import { setHeldAside } from '../../runner/audit/held-files.js';
import { isAlive, listRuns, workTreeId } from '../../runner/store/lock.js';
import { removeAllSeats } from '../../seat/pool.js';
import { command } from '../command.js';
import { assertUser } from '../guarded.js';
import { note, print } from '../output.js';

/** The runner's copies go with the guard, and after a crash one may be all that is left of a person's file. */
function keepHeldFiles(repo: Repo): void {
  const runs = listRuns(repo);
  const live = runs.find(isAlive);
  if (live) throw new Failure(`a runner is playing in ${live.root}`, `wait for it, or stop it: kill ${live.pid}`);
  const others = runs.flatMap(({ tree, root }) =>
    tree === undefined || tree === workTreeId(repo) ? [] : [{ ...repo, root, gitDir: path.join(repo.commonDir, tree) }],
  );
  for (const each of [repo, ...others]) {
    const aside = setHeldAside(each);
    if (aside) note(aside);
  }
}

export const uninstallCommand = command(
  'uninstall',
  'put the hooks and the git config back as they were, keeping .disput/',
  'disput uninstall',
).action(() => {
  const repo = openRepo();
  assertUser('remove the guard', 'ask the user to run `disput uninstall` in a terminal');
  keepHeldFiles(repo);
  for (const line of uninstallHooks(repo)) note(line);
  for (const folder of removeAllSeats(repo)) note(`a review is using the seat ${folder}, so it stays`);
  print('the guard is removed and .disput/ is kept; `disput init` brings the guard back');
});
