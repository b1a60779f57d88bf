import { openRepo } from '../../git/repo.js';
import { briefOf } from '../../runner/brief.js';
import { situationOf } from '../../runner/situation.js';
import { command } from '../command.js';
import { print } from '../output.js';

export const briefCommand = command('brief', 'print the prompt for whoever is next', 'disput brief | less').action(
  async () => {
    const repo = openRepo();
    print(await briefOf(repo, await situationOf(repo)));
  },
);
