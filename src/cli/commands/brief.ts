import { makeBrief } from '../../brief/facts.js';
import { listSecrets } from '../../fence/secrets.js';
import { openRepo } from '../../git/repo.js';
import { readBranchState } from '../../record/branch-state.js';
import { readSeatLabel } from '../../record/seat.js';
import { command } from '../command.js';
import { print } from '../output.js';

export const briefCommand = command('brief', 'print the prompt for whoever is next', 'disput brief | less').action(
  async () => {
    const repo = openRepo();
    const state = await readBranchState(repo);
    listSecrets(repo, state.config);
    print(await makeBrief(repo, state, { seat: readSeatLabel(repo) !== undefined }));
  },
);
