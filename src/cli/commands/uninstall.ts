import { openRepo } from '../../git/repo.js';
import { uninstallHooks } from '../../hooks/install/index.js';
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
  for (const line of uninstallHooks(repo)) note(line);
  print('the guard is removed and .disput/ is kept; `disput init` brings the guard back');
});
