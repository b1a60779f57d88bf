// Finds the request that `--pr` names, and fetches its commits.

import { Failure, sourceOf } from '../base/messages.js';
import { CONFIG, folderOf, HOME } from '../base/paths.js';
import { FETCH_ALONE, PUSH_ALONE } from '../git/push.js';
import { mergeBase, revList } from '../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit, tryGit } from '../git/repo.js';
import { editTree, entryAt, listChanges } from '../git/trees.js';
import type { KeptDispute } from '../record/catalog.js';
import { WITHOUT_HOOKS } from '../record/layout.js';
import { replayBack } from '../record/replay.js';
import { CHECKED_OUT, readNote } from '../record/review-base.js';
import { configAt, readDispute } from '../record/state.js';
import { readConfig } from '../schema/config.js';
import { type Forge, ForgeClient, type ForgeRequest, numberOfRequest, readRequestUrl } from './forge.js';
import { onGitHub } from './github.js';
import { onGitLab } from './gitlab.js';
import { shortHash } from './threads.js';

// Carries a review between machines. Each turn travels as a commit that has only .disput/, less the config.
// The other machine puts the code back from the request's commits, and the config from its own.

/** The message of a carried turn, as JSON. */
interface Carried {
  /** The turn's own commit, as git stores it, so that it comes back with its id, seal and signature. */
  commit: string;
  /** The commit of the request, or of its base, whose code the turn had. */
  code: string;
  /** A digest of the config. */
  config: string;
}

const PUSH = [...PUSH_ALONE, '--quiet', '--no-verify', '--no-signed'];

const writeCommit = (repo: Repo, input: string) => git(repo, ['hash-object', '-wt', 'commit', '--stdin'], { input });

const readCommits = (repo: Repo, ...args: string[]) =>
  Promise.all(revList(repo, '--first-parent', ...args).map((id) => readCommit(repo, id)));

/** Gives the last carried commit. The same review gives the same id on any machine. */
export async function packReview(repo: Repo, { head, folder }: KeptDispute): Promise<string> {
  const { turns } = await readDispute(repo, folder);
  let last: string | undefined;
  for (const [index, { id, tree, parents, date }] of (await readCommits(repo, `-${turns.length}`, head.id)).entries()) {
    const carried: Carried = {
      commit: tryGit(repo, ['cat-file', 'commit', id]).stdout,
      code: readNote(turns.slice(0, index + 1), CHECKED_OUT) ?? (parents[0] as string),
      config: shortHash(JSON.stringify((await configAt(repo, tree))?.value)),
    };
    const home = await entryAt(repo, await editTree(repo, tree, { [CONFIG]: undefined }), HOME);
    const who = `disput <disput@invalid> ${date.getTime() / 1000} +0000`;
    const header = `tree ${await editTree(repo, undefined, { [HOME]: home })}\n${last ? `parent ${last}\n` : ''}`;
    last = writeCommit(repo, `${header}author ${who}\ncommitter ${who}\n\n${JSON.stringify(carried)}\n`);
  }
  return last as string;
}

/** Gives git's reason if the push is refused. Which commit counts is up to the summary, so the ref is simply replaced. */
export function pushPacked(repo: Repo, { remote, number }: FoundRequest, packed: string): string | undefined {
  const refspec = `+${packed}:refs/disput/requests/${number}`;
  const { code, stderr } = tryGit(repo, [...WITHOUT_HOOKS, ...PUSH, '--', remote, refspec]);
  return code === 0 ? undefined : stderr.trim();
}

/** Gives the review's last turn as a whole commit, or why it cannot go on here. Nothing, if this clone's `own` will do. */
export async function unpackReview(repo: Repo, remote: string, packed: string, config: string, own?: KeptDispute) {
  const tip = await obtainCommit(repo, remote, packed);
  if (!tip) return `${remote} no longer has its turns`;
  // This clone's review will do if it has all the carried turns, or is another and a later one.
  const same = own && (await entryAt(repo, tip.tree, folderOf(own.folder.name)));
  const changes = same && (await listChanges(repo, own.folder.id, [same.id]));
  if (changes ? changes.every(({ status }) => status === 'added') : own && own.head.date >= tip.date) return undefined;
  const { value } = readConfig(sourceOf(CONFIG, config));
  if (JSON.parse(tip.message).config !== shortHash(JSON.stringify(value))) return 'it was played under another config';
  let last: string | undefined;
  for (const { tree, message } of await readCommits(repo, packed)) {
    const { commit, code }: Carried = JSON.parse(message);
    const home = await entryAt(repo, await editTree(repo, tree, { [CONFIG]: { bytes: config } }), HOME);
    // Code that is lost reads as one file that says so. The approvers then see all of today's code as new.
    const found = await obtainCommit(repo, remote, code);
    const lost = !found && { 'FORCE-PUSHED': { bytes: `The code of ${code} is no longer on the forge.\n` } };
    const whole = await editTree(repo, found?.tree, { ...lost, [HOME]: home });
    last = writeCommit(repo, `tree ${whole}\nparent ${last ?? code}\n${commit.split('\n').slice(2).join('\n')}`);
  }
  if (tryGit(repo, ['rev-list', '--quiet', last as string]).code !== 0) return 'a force-push has taken away its base';
  const review = await readCommit(repo, last as string);
  const [problem] = (await replayBack(repo, review, { review: true })).flatMap(({ problems }) => problems);
  return problem ? `its turns break a rule here: ${problem.message}` : review;
}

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
async function obtainCommit(repo: Repo, remote: string, id: string): Promise<Commit | undefined> {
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

/** A mirror has the project's path on another host. An ssh alias hides the host, and then `origin` comes first. */
function chooseRemote(remotes: string[][], host: string, project: string): string {
  const hostOf = (url: string) => /^(?:[\w+]+:\/\/)?(?:[^/]*@)?([^:/]*)/.exec(url.toLowerCase())?.[1];
  const alike = remotes.filter(([, , url = '']) => url.toLowerCase().replace(':', '/').endsWith(`/${project}`));
  const onHost = alike.find(([, , url = '']) => hostOf(url) === hostOf(host));
  return (onHost ?? alike.find(([, name]) => name === 'origin') ?? alike[0])?.[1] ?? 'origin';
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
    const { host = '', project = '' } = readRequestUrl(request.url.toLowerCase()) ?? {};
    if (named && `${named.host}/${named.project}`.toLowerCase() !== `${host}/${project}`)
      throw new Failure(`${given} is not of this clone`, `here, request ${number} is ${request.url}`);
    const remote = chooseRemote(remotes, host, project);
    return { ...request, forge, number, remote, base: await fetchRequest(repo, remote, request) };
  }
  throw new Failure(
    `request ${number} cannot be read: ${failures.map(({ message }) => message).join('; ')}`,
    `check the number, and the login: ${tried.map(({ program }) => `\`${program} auth status\``).join(' or ')}`,
  );
}
