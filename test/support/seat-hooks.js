import { openRepo } from '../../build/git/repo.js';
import { passProjectHooks } from '../../build/seat/project-hooks.js';

export const MESSAGE = 'Work\n\nDisput-Turn: 0001\nDisput-Participant: coder\nDisput-Role: implementer\n';

/** Puts what the shell `draft` changes before the project's hooks, in a clone that stands in for the runner's seat. */
export async function passInSeat(repo, draft, { seconds = 60, merging } = {}) {
  repo.ok(`rm -rf ~/seat && git clone -q --shared . ~/seat && cd ~/seat && { ${draft}\n} && git add -A`);
  const config = { guardrails: { deny_commands: [], withhold_env: [] }, limits: { turn_seconds: seconds } };
  const options = { config, message: MESSAGE, merging, env: {}, signal: new AbortController().signal };
  const own = process.env;
  process.env = { ...repo.env };
  try {
    return await passProjectHooks(openRepo(repo.dir), openRepo(repo.path('../seat')), options);
  } finally {
    process.env = own;
  }
}

/** Every file of the repository but its objects, with its content. */
export const fingerprint = (repo) =>
  repo.ok('find . -path ./.git/objects -prune -o -type f -print | sort | xargs cksum');
