import { register } from 'node:module';
import { openRepo } from '../../build/git/repo.js';
import { passProjectHooks } from '../../build/seat/project-hooks.js';

/** The bundler reads the hooks' sh scripts as text. A seat without a participant gets no guard, so here they may be empty. */
const LOADER = `export const resolve = (name, context, next) =>
  next(name.endsWith('.sh') ? 'data:text/javascript,export default ""' : name, context);`;
register(`data:text/javascript,${encodeURIComponent(LOADER)}`);
const { Seats } = await import('../../build/seat/seats.js');

export const MESSAGE = 'Work\n\nDisput-Turn: 0001\nDisput-Participant: coder\nDisput-Role: implementer\n';

/** Puts what the shell `draft` changes before the project's hooks, in a seat. */
export async function passInSeat(repo, draft, { seconds = 60, merging } = {}) {
  repo.ok(`rm -rf ~/draft && git clone -q --shared . ~/draft && cd ~/draft && { ${draft}\n}`);
  const tree = repo
    .at('../draft')
    .ok('git add -A && git write-tree', { GIT_OBJECT_DIRECTORY: repo.path('.git/objects') });
  const config = { setup: [], guardrails: { deny_commands: [], withhold_env: [] }, limits: { turn_seconds: seconds } };
  const { signal } = new AbortController();
  const own = process.env;
  process.env = { ...repo.env, XDG_CACHE_HOME: repo.path('../.cache') };
  const home = openRepo(repo.dir);
  const seats = new Seats(home, { signal, warn() {} });
  try {
    const seat = await seats.open({ name: '_trials', branch: 'refs/heads/work', head: repo.head(), tree, config });
    return await passProjectHooks(home, seat, { config, message: MESSAGE, merging, env: {}, signal });
  } finally {
    seats.close();
    process.env = own;
  }
}

/** Every file of the repository but its objects, with its content. */
export const fingerprint = (repo) =>
  repo.ok('find . -path ./.git/objects -prune -o -type f -print | sort | xargs cksum');
