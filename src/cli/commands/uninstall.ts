import { Failure } from '../../base/errors.js';
import { isAlive } from '../../fence/platform/index.js';
import { openRepo } from '../../git/repo.js';
import { uninstallHooks } from '../../hooks/install/index.js';
import { listRuns } from '../../runner/lock.js';
import { removeAllSeats } from '../../seat/pool.js';
import { command } from '../command.js';
import { assertUser } from '../guarded.js';
import { note, print } from '../output.js';

export const uninstallCommand = command(
  'uninstall',
  'put the hooks and the git config back as they were, keeping .disput/',
  'disput uninstall',
).action(() => {
  const repo = openRepo();
  assertUser('remove the guard', 'ask the user to run `disput uninstall` in a terminal');
  const live = listRuns(repo).find(isAlive);
  if (live) throw new Failure(`a runner is playing in ${live.root}`, `wait for it, or stop it: kill ${live.pid}`);
  for (const line of uninstallHooks(repo)) note(line);
  for (const folder of removeAllSeats(repo)) note(`a review is using the seat ${folder}, so it stays`);
  print('the guard is removed and .disput/ is kept; `disput init` brings the guard back');
});
