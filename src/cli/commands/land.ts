import { takeKeyVariables } from '../../fence/key-files.js';
import { assertNoRunner } from '../../runner/lock.js';
import { land } from '../../turns/land.js';
import { command } from '../command.js';
import { assertUser, openHome } from '../guarded.js';
import { describeLanding } from '../land-text.js';
import { print } from '../output.js';

export const landCommand = command(
  'land',
  'turn the approved dispute or review into one ordinary commit, and keep its turns as a record',
  'disput land',
  'disput land --message "fix: round half to even"',
)
  .option('-m, --message <text>', "the commit's message; by default the task")
  .action(async (options: { message?: string }) => {
    const repo = openHome('land');
    assertUser('land', 'tell the user that the work is approved; they run `disput land`');
    assertNoRunner(repo);
    // The project's hooks are not to learn where the keys are.
    takeKeyVariables();
    print(describeLanding(await land(repo, options)));
  });
