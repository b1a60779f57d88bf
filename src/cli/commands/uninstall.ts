import { Failure } from '../../base/messages.js';
import { isAlive } from '../../fence/platform/index.js';
import { openRepo } from '../../git/repo.js';
import { uninstallHooks } from '../../hooks/install/install.js';
import { listRuns } from '../../runner/state.js';
import { removeAllSeats } from '../../seat/pool.js';
import { assertUser, command, note, print } from '../command.js';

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
