import { isTurnedOn } from '../git/config.js';
import { shortName } from '../git/refs.js';
import { findCommit, type Repo } from '../git/repo.js';
import { actorOf, boundAsAgent } from '../protocol/roles.js';
import { push } from '../protocol/rules/rewrite.js';
import { markedStateAt } from './cache.js';
import { isDormant } from './install/project-hooks.js';
import { branchOfSeat, refuse } from './refuse.js';

/** Each line is the id being pushed and the remote's ref. */
export async function prePush(repo: Repo, lines: string[][]): Promise<void> {
  const stateOf = async (revision: string) => markedStateAt(repo, (await findCommit(repo, revision))?.tree);
  const open = [];
  for (const [id = '', ref = ''] of lines) {
    for (const { name } of (await stateOf(id)).open) open.push({ ref: shortName(ref), dispute: name });
  }
  const here = await stateOf('HEAD');
  const idle = open.length === 0 && here.open.length === 0 && !branchOfSeat(repo);
  // A guard is dormant on a branch without a config, such as one that is older than disput.
  const isFree = idle && !here.config && isDormant(repo);
  const byAgent = !isFree && boundAsAgent(actorOf(process.env), idle, here.config?.value);
  // `disput push` sets this key.
  const problems = push({ byAgent, shared: isTurnedOn(repo, 'disput.share'), open });
  if (problems.length) throw await refuse(repo, problems);
}
