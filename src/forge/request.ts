// Finds the request that `--pr` names, and fetches its commits.

import { Failure } from '../base/errors.js';
import { type Commit, findCommit } from '../git/objects.js';
import { FETCH_ALONE } from '../git/push.js';
import { mergeBase } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { git, tryGit } from '../git/run.js';
import { WITHOUT_HOOKS } from '../record/rescue.js';
import { numberOfRequest, readRequestUrl } from './address.js';
import { ForgeClient } from './client.js';
import type { Forge, ForgeRequest } from './forge.js';
import { onGitHub } from './github.js';
import { onGitLab } from './gitlab.js';

const FORGES = [
  { program: 'gh', host: /github\./, connect: onGitHub },
  { program: 'glab', host: /gitlab\./, connect: onGitLab },
];

export interface FoundRequest extends ForgeRequest {
  forge: Forge;
  number: number;
  /** The remote of the repository that it targets. */
  remote: string;
  /** The commit that its diff starts from. */
  base: string;
}

const FETCH = [...FETCH_ALONE, '--refmap='];

/** The commit with this id, fetched if need be. No ref moves. */
export async function obtainCommit(repo: Repo, remote: string, id: string): Promise<Commit | undefined> {
  if (!/^[0-9a-f]{40,64}$/.test(id)) return undefined;
  if (!(await findCommit(repo, id))) tryGit(repo, [...WITHOUT_HOOKS, ...FETCH, '--', remote, id]);
  return findCommit(repo, id);
}

/** Gives the commit that the request's diff starts from. */
async function fetchRequest(repo: Repo, remote: string, { url, state, refs, head, target }: ForgeRequest) {
  if (state !== 'open') throw new Failure(`${url} is ${state}`, 'only an open request is reviewed');
  const { code, stderr } = tryGit(repo, [...WITHOUT_HOOKS, ...FETCH, '--', remote, ...refs]);
  if (code !== 0) throw new Failure(`${url} cannot be fetched from ${remote}`, stderr.trim());
  if (!(await findCommit(repo, head))) throw new Failure(`${url} has been force-pushed just now`, 'try again');
  const base = (await obtainCommit(repo, remote, target)) && mergeBase(repo, head, target);
  if (base) return base;
  throw new Failure(`${url} has no history in common with its target here`, 'fetch it: `git fetch --unshallow`');
}

/** The clients choose the host from the clone's remotes. So no login is ever sent to a host that only a URL names. */
export async function findRequest(repo: Repo, given: string, warn: (message: string) => void): Promise<FoundRequest> {
  const [number, named] = [numberOfRequest(given), readRequestUrl(given)];
  const remotes = [...git(repo, ['remote', '-v']).matchAll(/^(\S+)\t(.*?)(?:\.git)?\/? \(fetch\)/gm)];
  if (remotes.length === 0) throw new Failure('this repository has no remote, and so no pull or merge request');
  const likely = FORGES.filter(({ program, host }) =>
    named ? named.program === program : remotes.some(([, , url = '']) => host.test(url)),
  );
  const tried = likely.length ? likely : FORGES;
  const failures: Failure[] = [];
  for (const { program, connect } of tried) {
    const forge = connect(new ForgeClient(program, repo.root, warn), number);
    const request = await forge.read().catch((error) => {
      if (!(error instanceof Failure) || error.fix) throw error;
      failures.push(error);
    });
    if (!request) continue;
    const { host, project = '' } = readRequestUrl(request.url.toLowerCase()) ?? {};
    if (named && `${named.host}/${named.project}`.toLowerCase() !== `${host}/${project}`)
      throw new Failure(`${given} is not of this clone`, `here, request ${number} is ${request.url}`);
    const matching = remotes.find(([, , url = '']) => url.toLowerCase().replace(':', '/').endsWith(`/${project}`));
    const remote = matching?.[1] ?? 'origin';
    return { ...request, forge, number, remote, base: await fetchRequest(repo, remote, request) };
  }
  throw new Failure(
    `request ${number} cannot be read: ${failures.map(({ message }) => message).join('; ')}`,
    `check the number, and the login: ${tried.map(({ program }) => `\`${program} auth status\``).join(' or ')}`,
  );
}
