// Reads what was done in a seat, and brings it home. Nothing here runs a program that a seat's config names.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, remove, statOrNothing } from '../base/files.js';
import { EXIT, Failure, listOf } from '../base/messages.js';
import { HOME, TURNS } from '../base/paths.js';
import { type Repo, records, tryGit } from '../git/repo.js';
import { listSubmodules, openSubmodule } from '../git/submodules.js';
import { readSeatLabel } from '../record/layout.js';
import { aimedAt, allCheckouts, fetchCommit, type SeatCheckout } from './checkout.js';
import { folderOfSeat, readSeatState } from './pool.js';

const unfit = (message: string, fix: string) => new Failure(message, fix, EXIT.broken);
/** Names go through git as bytes, so that one in any encoding keeps its spelling. */
const decode = (name: string) => Buffer.from(name, 'latin1').toString();

function readSeat(home: Repo, seat: Repo) {
  const state = readSeatState(folderOfSeat(seat));
  if (!state?.checkout) throw new Failure(`there is no seat at ${seat.root}`, 'play the turn again');
  // Somebody else's code can write a submodule's git directory, so the runner reads nothing there.
  const submodules = readSeatLabel(seat)?.untrusted ? [] : state.checkout.submodules;
  return { ...state, checkout: { ...state.checkout, submodules, source: home } };
}

/** Git may have moved a submodule's git directory into that of its parent. */
const inGitDir = (root: string, name: string) =>
  path.join(
    (statOrNothing(path.join(root, '.git'))?.isFile() && openSubmodule(root)?.gitDir) || path.join(root, '.git'),
    name,
  );

/** Git with the source's config, and the seat's files and objects. It writes new objects into the seat. */
function gitIn(checkout: SeatCheckout) {
  const { options, env } = aimedAt(checkout);
  const objects = { GIT_OBJECT_DIRECTORY: inGitDir(checkout.root, 'objects') };
  return (args: string[], input = '', more: NodeJS.ProcessEnv = objects) => {
    const how = { env: { ...env, ...more }, input: Buffer.from(input, 'latin1'), encoding: 'latin1' } as const;
    const { code, stdout, stderr } = tryGit(checkout, [...options, ...args], how);
    if (code !== 0) throw unfit(`the work in ${checkout.root} cannot be read`, decode(stderr).trim());
    return stdout;
  };
}

/** Reads a seat's own refs and objects. To fetch a missing object, git would run what the config there names. */
function askSeat(root: string, query: string[]): string | undefined {
  const env = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
  const options = ['--git-dir', path.join(root, '.git'), '-c', 'core.fsmonitor=false'];
  return tryGit({ root: '/', isSubmodule: true }, [...options, ...query], { env }).stdout.trim() || undefined;
}

const resolveIn = (root: string, name: string) => askSeat(root, ['rev-parse', '-q', '--verify', name]);

function bring(checkout: SeatCheckout, ids: string[]): void {
  const { root, source, head, submodules } = checkout;
  const run = gitIn(checkout);
  const packing = ['pack-objects', '-q', '--revs', '--local', '--missing=allow-any', '--stdout'];
  run(['unpack-objects', '-q'], run(packing, `${ids.join('\n')}\n^${head}\n`), {});
  const lfs = inGitDir(root, 'lfs/objects');
  for (const name of listFolder(lfs).length ? fs.readdirSync(lfs, { recursive: true, encoding: 'utf8' }) : []) {
    if (!/[0-9a-f]{64}$/.test(name) || fs.existsSync(path.join(source.commonDir, 'lfs', 'objects', name))) continue;
    const [file, { options, env }] = [path.join(lfs, name), aimedAt(checkout)];
    if (!statOrNothing(file)?.isFile() || fs.realpathSync(file) !== file) continue;
    tryGit(checkout, [...options, 'lfs', 'clean'], { env, input: fs.readFileSync(file) });
  }
  for (const submodule of submodules) {
    for (const commit of new Set(ids.map((id) => resolveIn(root, `${id}:${path.relative(root, submodule.root)}`)))) {
      if (!commit || commit === submodule.head || !resolveIn(submodule.root, `${commit}^{commit}`)) continue;
      bring(submodule, [commit]);
      // Git's clean-up would delete a commit that no ref holds.
      gitIn(submodule)(['update-ref', `refs/disput/turns/${commit}`, commit], '', {});
    }
  }
}

/** Brings a tree or commit that only the seat has into home's objects, with its LFS objects and its submodules' commits. */
export const bringHome = (home: Repo, seat: Repo, id: string): void => bring(readSeat(home, seat).checkout, [id]);

/** The tree of one repository's files. It starts from the seat's index, which has what was added by force. */
function snapshot(checkout: SeatCheckout, isCopy: (place: string) => boolean): string {
  const { root, tree, submodules } = checkout;
  const [own, index] = [inGitDir(root, 'index'), `${checkout.index}.${process.pid}`];
  const run = gitIn({ ...checkout, index });
  const update = (names: string[], ...args: string[]) =>
    names.length && run(['update-index', ...args, '-z', '--stdin'], `${names.join('\0')}\0`);
  const isWork = (name: string) => !isCopy(path.join(root, decode(name)));
  try {
    // With its time, by which git knows the entries that it cannot trust.
    if (fs.existsSync(own)) fs.cpSync(own, index, { preserveTimestamps: true });
    else run(['read-tree', tree]);
    const changes = run(['diff-files', '--name-status', '-z', '--ignore-submodules=dirty']);
    // The turns count even where a rule ignores them. `H` tags a file of the index, and `?` any other.
    const turns = [HOME, TURNS, `${TURNS}/**`].map((pattern) => `--exclude=!/${pattern}`);
    const listing = run(['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard', ...turns]);
    const tagged = [...changes.matchAll(/(\w)\0([^\0]+)\0/g), ...listing.matchAll(/(.) ([^\0]+)\0/g)];
    const having = (tags: string) => tagged.flatMap(([, tag = '', name = '']) => (tags.includes(tag) ? name : []));
    if (having('U').length)
      throw unfit(`there are conflicts in ${listOf(having('U').map(decode))}`, 'resolve them, and `git add` the files');
    // A merge moves a gitlink and leaves the submodule where it was.
    const unmoved = submodules.filter((each) => resolveIn(each.root, 'HEAD') === each.head).map((each) => each.root);
    update([...having('D'), ...having('HS').filter((name) => !isWork(name))], '--force-remove');
    const added = having('AMT?').filter((name) => isWork(name) && !unmoved.includes(path.join(root, decode(name))));
    const nested = added.filter((name) => name.endsWith('/')).map(decode);
    if (nested.length)
      throw unfit(`${listOf(nested)} is a git repository of its own`, 'no commit can hold it: remove it, or its .git');
    update(added, '--add', '--replace');
    for (const submodule of submodules.filter((each) => resolveIn(each.root, 'HEAD'))) {
      if (snapshot(submodule, isCopy) === resolveIn(submodule.root, 'HEAD^{tree}')) continue;
      const name = path.relative(root, submodule.root);
      throw unfit(`the submodule ${name} has uncommitted changes`, `commit them in ${name}, or undo them`);
    }
    return run(['write-tree', '--missing-ok']).trim();
  } finally {
    remove(index);
  }
}

/** Refuses a tree or commit that holds a copy of an ignored file, or a gitlink whose commit nobody could get. */
function assertFit(checkout: SeatCheckout, id: string, isCopy: (place: string) => boolean): void {
  const { root, tree, submodules } = checkout;
  const changes = decode(gitIn(checkout)(['diff-tree', '-r', '-z', '--diff-filter=d', tree, id]));
  for (const [, mode, commit = '', name = ''] of changes.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)) {
    const place = path.join(root, name);
    if (isCopy(place)) {
      const fix = 'take it out of the commit with `git rm --cached`';
      throw unfit(`the commit holds ${name}, which was copied into the seat or made by \`setup\``, fix);
    }
    if (mode !== '160000') continue;
    const given = submodules.find((each) => each.root === place);
    const isHere = openSubmodule(place) && resolveIn(place, `${commit}^{commit}`);
    if (given && isHere) assertFit(given, commit, isCopy);
    const unpublished = ['rev-list', '-1', commit, '--not', '--remotes', '--tags'];
    const canGet = given
      ? isHere || fetchCommit(given.source, commit)
      : listSubmodules({ root }).has(name) && !(isHere && askSeat(place, unpublished));
    if (!canGet)
      throw unfit(`no clone could fetch the commit that ${name} names`, 'name a published commit, or remove it');
  }
}

/**
 * Brings home where the seat's branch is now, a tree of its files less the copies, and the commits of a merge in progress.
 * Throws a Failure, worded for the agent, for what no commit can hold.
 */
export async function takeWork(home: Repo, seat: Repo): Promise<{ head?: string; files: string; merging: string[] }> {
  const { checkout, branch, excluded } = readSeat(home, seat);
  const copies = new Set(excluded.map((name) => path.join(checkout.root, name)));
  const isCopy = (place: string): boolean =>
    place.length > checkout.root.length && (copies.has(place) || isCopy(path.dirname(place)));
  const mergeHead = path.join(seat.gitDir, 'MERGE_HEAD');
  const merging = fs.existsSync(mergeHead) ? (fs.readFileSync(mergeHead, 'utf8').match(/^[0-9a-f]{40,}$/gm) ?? []) : [];
  const query = ['rev-parse', '--revs-only', `${branch}^{commit}`, `${branch}^{commit}^{tree}`];
  const [head, committed] = records(askSeat(checkout.root, query) ?? '');
  const files = snapshot(checkout, isCopy);
  const made = head && head !== checkout.head ? [head, files] : [files];
  for (const id of files === committed ? made.slice(0, 1) : made) assertFit(checkout, id, isCopy);
  bring(checkout, [...made, ...merging]);
  return { head, files, merging };
}

/** The tracked files, those of submodules too, that differ from the tree that the seat was opened with. */
export async function listEdits(home: Repo, seat: Repo): Promise<string[]> {
  const isRelocated = (place: string) =>
    statOrNothing(place)?.isSymbolicLink() && fs.readlinkSync(place).startsWith(seat.root);
  return allCheckouts(readSeat(home, seat).checkout).flatMap((each) => {
    const query = ['--no-optional-locks', 'diff', '--name-only', '-z', '--no-renames', '--ignore-submodules=all'];
    const names = fs.existsSync(each.root) ? records(gitIn(each)(query), '\0') : ['.'];
    const places = names.map((name) => path.join(each.root, decode(name)));
    return places.filter((place) => !isRelocated(place)).map((place) => path.relative(seat.root, place));
  });
}
