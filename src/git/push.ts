import spawn from 'cross-spawn';
import { Failure } from '../base/messages.js';
import { type Repo, tryGit } from './repo.js';

/** The remote that a push of this branch goes to when none is named. */
export async function findPushRemote({ root }: Repo, branch: string): Promise<string | undefined> {
  const { simpleGit } = await import('simple-git');
  const git = simpleGit(root);
  const remotes = (await git.getRemotes()).map(({ name }) => name);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const configured = await Promise.all(keys.map(async (key) => (await git.getConfig(key)).value));
  const sole = remotes.length === 1 ? remotes : [];
  // A branch can have a URL in place of a remote's name.
  return (
    [...configured, 'origin', ...sole].find((name) => name && (remotes.includes(name) || /[:/]/.test(name))) ??
    undefined
  );
}

/** What to push when the user names nothing: the branch to a branch of its own name, which becomes its upstream. */
export async function defaultPush(repo: Repo, branch: string): Promise<string[]> {
  const remote = await findPushRemote(repo, branch);
  if (!remote) throw new Failure('there is no remote to push to', 'add one with `git remote add`, or name one');
  return ['--set-upstream', remote, 'HEAD'];
}

/** `git push` on the user's terminal, with some settings of the form `key=value`. */
export const pushOnTerminal = (args: string[], settings: string[]): boolean =>
  spawn.sync('git', [...settings.flatMap((each) => ['-c', each]), 'push', ...args], { stdio: 'inherit' }).status === 0;

interface PushArguments {
  /** Absent where git's config chooses it. */
  remote?: string;
  dryRun: boolean;
  /** The options that say how the remote is reached, and whether the hooks run. */
  transport: string[];
}

/** Git takes any unambiguous start of a long option. These are the ones that take a value, with their shortest forms. */
const WITH_VALUE = {
  '--repo': '--rep',
  '--receive-pack': '--rece',
  '--exec': '--e',
  '--push-option': '--pu',
  '--recurse-submodules': '--recu',
};

const isShortFor = (word: string, option: string, shortest: string) =>
  word.startsWith(shortest) && option.startsWith(word);

export function readPushArguments(args: string[]): PushArguments {
  const words = [...args];
  const operands: string[] = [];
  const found: PushArguments = { dryRun: false, transport: [] };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name = '', joined] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const option = Object.entries(WITH_VALUE).find(([full, shortest]) => isShortFor(name, full, shortest))?.[0];
    if (word === '--') operands.push(...words.splice(0));
    else if (option) {
      const value = joined ?? words.shift();
      if (option === '--repo') found.remote = value;
      if (option === '--receive-pack' || option === '--exec') found.transport.push(`${option}=${value}`);
    } else if (name) {
      if (isShortFor(name, '--dry-run', '--dr')) found.dryRun = true;
      if (isShortFor(name, '--no-dry-run', '--no-dr')) found.dryRun = false;
      if (['--no-verify', '--verify', '--ipv4', '--ipv6'].includes(name)) found.transport.push(name);
    } else if (/^-./.test(word)) {
      // In a group of short options, what follows `o` is its value.
      const [, flags = '', value] = /^-([^o]*)(?:o(.*))?$/s.exec(word) ?? [];
      if (value === '') words.shift();
      if (flags.includes('n')) found.dryRun = true;
      found.transport.push(...[...flags].filter((flag) => '46'.includes(flag)).map((flag) => `-${flag}`));
    } else operands.push(word);
  }
  return { ...found, remote: operands[0] ?? found.remote };
}

interface PlannedUpdate {
  /** As git was given it, or a full ref. Empty for a deletion. */
  source: string;
  state: 'new' | 'changed' | 'same' | 'rejected';
}

const STATES: Record<string, PlannedUpdate['state']> = { '*': 'new', '=': 'same', '!': 'rejected' };

/** What `git push` would do with these arguments, by asking the remote. Nothing, if git cannot tell. */
export function planPush(repo: Repo, args: string[]): PlannedUpdate[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const dry = ['--dry-run', '--porcelain', '--no-quiet', '--no-verify', '--recurse-submodules=no'];
  // The first `--dry-run` holds even if the last of `args` is an option that takes the next word for its value.
  const { stdout } = tryGit(repo, ['push', '--dry-run', ...args.toSpliced(end, 0, ...dry)]);
  return [...stdout.matchAll(/^([ +*=!-])\t([^\t]*):[^\t]*\t/gm)].map(([, flag = '', source = '']) => ({
    source,
    state: STATES[flag] ?? 'changed',
  }));
}

/** Options with which a fetch or a push moves only what it names. */
export const FETCH_ALONE = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
export const PUSH_ALONE = ['push', '--no-follow-tags', '--recurse-submodules=no'];
