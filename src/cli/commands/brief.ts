import { makeBrief } from '../../brief/facts.js';
import { listSecrets } from '../../fence/secrets.js';
import { openRepo } from '../../git/repo.js';
import { readSeatLabel } from '../../record/layout.js';
import { readBranchState } from '../../record/state.js';
import { command, print } from '../command.js';

export const briefCommand = command('brief', 'print the prompt for whoever is next', 'disput brief | less').action(
  async () => {
    const repo = openRepo();
    const state = await readBranchState(repo);
    listSecrets(repo, state.config);
    print(await makeBrief(repo, state, { seat: readSeatLabel(repo) !== undefined }));
  },
);
