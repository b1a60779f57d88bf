import { openRepo } from '../../git/repo.js';
import { uninstallHooks } from '../../hooks/install/index.js';
import { actorOf } from '../../protocol/actor.js';
import { Refusal } from '../../schema/problem.js';
import { command } from '../command.js';
import { note, print } from '../output.js';

export const uninstallCommand = command(
  'uninstall',
  'put the hooks and the git config back as they were, keeping .disput/',
  'disput uninstall',
).action(() => {
  const repo = openRepo();
  const { agent, marker } = actorOf(process.env);
  if (agent) {
    const message = `only a person removes the guard, and ${marker} says that an agent is typing`;
    throw new Refusal([{ rule: 'user-only', message, fix: 'ask the user to run `disput uninstall` in a terminal' }]);
  }
  for (const line of uninstallHooks(repo)) note(line);
  print('the guard is removed and .disput/ is kept; `disput init` brings the guard back');
});
