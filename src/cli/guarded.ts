import { Refusal } from '../base/problem.js';
import { plain } from '../base/text.js';
import type { Repo } from '../git/repo.js';
import { openRepo } from '../git/repo.js';
import { isRepository } from '../git/submodules.js';
import { hooksFault } from '../hooks/install/index.js';
import { actorOf } from '../protocol/actor.js';
import { onlyTheUser } from '../protocol/rules/user-only.js';
import { readSeatLabel } from '../record/seat.js';
import type { Committing } from '../turns/commit-turn.js';
import { warn } from './output.js';

/** For a command that commits: the hooks' words go to stderr as they come. */
export const relayed: Committing = { onOutput: (text) => process.stderr.write(plain(text)) };

/** Such a command judges its own commit, so it works without the hooks; the next plain `git commit` would not be judged. */
export function warnIfUnguarded(repo: Repo): void {
  const fault = hooksFault(repo);
  if (fault) warn([fault.message, fault.fix].filter(Boolean).join(': '));
}

export function assertUser(may: string, fix: string): void {
  const actor = actorOf(process.env);
  if (actor.agent) throw new Refusal([onlyTheUser(actor, may, fix)]);
}

/** The repository, for a command that has no place in a seat. */
export function openHome(command: string): Repo {
  const repo = openRepo();
  if (!readSeatLabel(repo)) return repo;
  const message = `\`disput ${command}\` is for the user's own work tree, and this is a seat`;
  throw new Refusal([{ rule: 'user-only', message, fix: 'play your turn: `disput brief` says what is asked' }]);
}

/** A git hook passes on variables that name its repository and a temporary index. Nothing that the runner starts may use them. */
export function leaveHook({ root }: Repo): void {
  const names = ['GIT_INDEX_FILE', 'GIT_PREFIX', ...(isRepository(root) ? ['GIT_DIR', 'GIT_WORK_TREE'] : [])];
  for (const name of names) delete process.env[name];
}
