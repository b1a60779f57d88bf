import { defaultPush, share } from '../../git/push.js';
import { shortName } from '../../git/refs.js';
import { openRepo } from '../../git/repo.js';
import { actorOf, boundAsAgent } from '../../protocol/actor.js';
import { push } from '../../protocol/rules/push.js';
import { branchOf, positionOf } from '../../runner/situation.js';
import { EXIT, Refusal } from '../../schema/problem.js';
import { command } from '../command.js';

export const pushCommand = command(
  'push',
  "a person's `git push`, which may carry an open dispute",
  'disput push',
  'disput push origin my-branch',
)
  .argument('[args...]', "git push's own; by default the branch goes to its remote, under the same name")
  .allowUnknownOption()
  .action(async (args: string[]) => {
    const repo = openRepo();
    const position = await positionOf(repo);
    const byAgent = boundAsAgent(actorOf(process.env), !position.dispute, position.state.config?.value);
    const problems = push({ byAgent, shared: true, open: [] });
    if (problems.length) throw new Refusal(problems);
    const named = args.length ? args : await defaultPush(repo, shortName(branchOf(position)));
    if (!share(named)) process.exitCode = EXIT.broken;
  });
