// What earlier disputes decided not to change, so that no approver raises it again.
// Git picks the few disputes that can matter, and only those are read: the cost does not grow with the number of records.
import { inDispute, TURNS } from '../base/paths.js';
import { type Commit, readCommit } from '../git/objects.js';
import { shortName } from '../git/refs.js';
import type { Repo } from '../git/repo.js';
import { git, records, tryGit } from '../git/run.js';
import { findHolders, listDefaultBranches } from '../git/tracking.js';
import { ledgerOf, type Objection } from '../protocol/ledger.js';
import { parsePlace } from '../protocol/place.js';
import type { DueTurn } from '../record/branch-state.js';
import { findKeptRecord } from '../record/catalog.js';
import { listPlayed } from '../record/history.js';
import { REFS } from '../record/layout.js';
import { namedRecords, RECORD_TRAILER } from '../record/records.js';
import { type Folder, foldersAt, readDispute } from '../record/state.js';

export interface Settled extends Pick<Objection, 'title' | 'where'> {
  how: 'waived' | 'deferred' | 'disputed, then closed';
  reason: string;
}

/** The most disputes that each of the searches below gives. */
const MOST_DISPUTES = 30;
/** How many commits back a landed change is looked for. */
const MOST_COMMITS = 20_000;
/** With more changed files than this, the latest records count, whatever they touched. */
const MOST_PATHS = 500;

function settle({ title, where, state, thread }: Objection): Settled | undefined {
  const last = thread.at(-1);
  const answer = thread.findLast(({ says }) => says !== 'closed');
  if (state !== 'closed' || !answer) return undefined;
  const { says, note: reason = '' } = answer;
  if (says === 'waived' || says === 'deferred') return { title, where, how: says, reason };
  if (says !== 'disputed' || last?.says !== 'closed') return undefined;
  return { title, where, how: 'disputed, then closed', reason: last.note ? `${reason} Ruling: ${last.note}` : reason };
}

/** The records that the latest commits of `revisions` name, of those commits that changed one of `files`. */
async function findLanded(repo: Repo, revisions: string[], files: string[] = []): Promise<Folder[]> {
  const search = ['--ignore-missing', `--max-count=${MOST_DISPUTES}`, '-i', '-F', `--grep=${RECORD_TRAILER}`];
  const ids = records(git(repo, ['--literal-pathspecs', 'rev-list', ...search, ...revisions, '--', ...files]));
  const commits = await Promise.all(ids.map((id) => readCommit(repo, id)));
  const names = commits.flatMap(({ message }) => namedRecords(message)).slice(0, MOST_DISPUTES);
  return (await Promise.all(names.map((name) => findKeptRecord(repo, name)))).flatMap((kept) => kept?.folder ?? []);
}

/** The branch's reviews, the latest first. A review's ref holds only the last one, and its reflog the others. */
async function findEarlierReviews(repo: Repo, { branch = 'HEAD', head, dispute }: DueTurn): Promise<Folder[]> {
  const holders = dispute.turns[0]?.author ? findHolders(repo, head.id, [REFS.reviews]) : [];
  const ref = holders[0] ?? `${REFS.reviews}/${shortName(branch)}`;
  const log = tryGit(repo, ['rev-list', '--walk-reflogs', `--max-count=${MOST_DISPUTES * 10}`, ref, '--']);
  const commits = await Promise.all(records(log.stdout).map((id) => readCommit(repo, id)));
  const ends = commits.filter(({ id }) => !commits.some(({ parents }) => parents[0] === id)).slice(0, MOST_DISPUTES);
  const findOwn = async ({ tree, parents: [parent = ''] }: Commit) => {
    const before = new Set((await foldersAt(repo, (await readCommit(repo, parent)).tree)).map(({ id }) => id));
    return (await foldersAt(repo, tree)).filter(({ id }) => !before.has(id));
  };
  return (await Promise.all(ends.map(findOwn))).flat();
}

/** The disputes in a tree whose turns name one of the files. A name starts with the day, so the latest come first. */
function findNaming(repo: Repo, tree: string, files: string[]): string[] {
  const args = ['grep', '--no-color', '--no-recurse-submodules', '-lzF', '-f', '-', tree, '--', TURNS];
  const found = records(tryGit(repo, args, { input: files.join('\n') }).stdout, '\0');
  const names = found.flatMap((file) => inDispute(file.slice(tree.length + 1))?.dispute ?? []);
  return [...new Set(names.reverse())].slice(0, MOST_DISPUTES);
}

/** What was settled on this branch, and then in these files. `tip` is the commit of the branch that holds the work. */
export async function findSettled(repo: Repo, due: DueTurn, tip: string, files: string[]): Promise<Settled[]> {
  const inTree = new Map((await foldersAt(repo, due.head.tree)).map((folder) => [folder.name, folder]));
  const hasFolders = inTree.size > 1;
  const hasRecords = git(repo, ['for-each-ref', '--count=1', REFS.records]) !== '';
  const landed = async (revisions: string[], paths?: string[]) =>
    hasRecords ? findLanded(repo, revisions, paths) : [];
  const named = (names: Iterable<string>) => [...names].flatMap((name) => inTree.get(name) ?? []);
  const defaults = hasFolders || hasRecords ? listDefaultBranches(repo).map((ref) => `^${ref}`) : [];
  const onBranch = [
    ...(await findEarlierReviews(repo, due)),
    ...(defaults.length ? await landed([tip, ...defaults]) : []),
    ...(defaults.length && hasFolders ? named(listPlayed(repo, [tip, ...defaults], MOST_DISPUTES * 10).keys()) : []),
  ];
  const elsewhere = [
    ...(files.length && files.length <= MOST_PATHS ? await landed([tip, `^${tip}~${MOST_COMMITS}`], files) : []),
    // An objection can be about a file that its own change did not touch.
    ...(await landed([tip, `^${tip}~${MOST_DISPUTES * 10}`])),
    ...(files.length && hasFolders ? named(findNaming(repo, due.head.tree, files)) : []),
  ];

  const touched = new Set(files);
  const seen = new Set([due.dispute.name]);
  const settled = new Map<string, Settled>();
  for (const folder of [...onBranch, ...elsewhere].filter(({ name }) => !seen.has(name) && seen.add(name))) {
    for (const objection of ledgerOf((await readDispute(repo, folder)).turns, undefined).objections) {
      const matters = onBranch.includes(folder) || touched.has(parsePlace(objection.where).file ?? '');
      const [found, key] = [matters && settle(objection), `${folder.name} ${objection.fault}`];
      if (found && !settled.has(key)) settled.set(key, found);
    }
  }
  return [...settled.values()];
}
