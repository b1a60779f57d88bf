import path from 'node:path';
import { oneLine, plain, shortId } from '../base/messages.js';
import { BACKLOG, inDispute, TURNS } from '../base/paths.js';
import { findHolders, listDefaultBranches, shortName } from '../git/refs.js';
import { type Commit, findCommit, git, type Repo, readCommit, records, tryGit } from '../git/repo.js';
import { entryAt, isTree, readEntry } from '../git/trees.js';
import { answersOwed, lastTurnOf, ledgerOf, type Objection, rulingsOwed } from '../protocol/ledger.js';
import { isPlanning } from '../protocol/next.js';
import { parsePlace } from '../protocol/place.js';
import { roleOf } from '../protocol/roles.js';
import { proofTrial, type Trial, type TrialResult } from '../protocol/rules/trials.js';
import { findKeptRecord } from '../record/catalog.js';
import { type Flag, findFlags } from '../record/flags/index.js';
import { commitsByTurn, findBaseline, findDiffStart, listPlayed } from '../record/history.js';
import { REFS } from '../record/layout.js';
import { namedRecords, RECORD_TRAILER } from '../record/records.js';
import { CHECKED_OUT, readNote } from '../record/review-base.js';
import type { BranchState, DueTurn, Folder } from '../record/state.js';
import { foldersAt, readDispute, requireDueTurn } from '../record/state.js';
import type { RaisedObjection } from '../schema/types.js';
import { runByHand } from '../seat/trials.js';
import { makeView, type View } from '../turns/skeleton.js';
import { type CodeChange, listFoldersAbove, readChange } from './change.js';
import { participantsBrief, repeatsBrief, usersBrief } from './text.js';

// The project's own rules for reviewers and agents, as the base has them: the work cannot write its judge's rules.

interface RuleFile {
  path: string;
  /** Empty for a file of over 1 MB. */
  text: string;
}

const NAMES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];
const SYMLINK = '120000';

/** Follows links within the tree. */
async function readRuleFile(repo: Repo, tree: string, file: string, links = 0): Promise<RuleFile | undefined> {
  const entry = await entryAt(repo, tree, file);
  if (!entry || isTree(entry) || links > 8) return undefined;
  const { bytes, size } = await readEntry(repo, entry, file);
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  if (entry.mode === SYMLINK) return readRuleFile(repo, tree, path.posix.join(file, '..', text), links + 1);
  // A CLAUDE.md often only imports its neighbour.
  const isEmpty = /^\s*(@(\.\/)?AGENTS\.md\s*)?$/.test(text) && size === bytes.length;
  return isEmpty ? undefined : { path: file, text: text.replace(/\r\n/g, '\n').trim() };
}

/** Those of the root and of the folders above the files, outermost first, and each text once. */
async function readProjectRules(repo: Repo, base: string, files: string[]): Promise<RuleFile[]> {
  const { tree } = await readCommit(repo, base);
  const names = listFoldersAbove(files).flatMap((folder) => NAMES.map((name) => folder + name));
  const found = (await Promise.all(names.map((name) => readRuleFile(repo, tree, name)))).flatMap((file) => file ?? []);
  return found.filter((file, index) => found.findIndex(({ text }) => text === file.text) === index);
}

// What earlier disputes decided not to change, so that no approver raises it again.
// Git picks the few disputes that can matter, and only those are read: the cost does not grow with the number of records.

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
async function findSettled(repo: Repo, due: DueTurn, tip: string, files: string[]): Promise<Settled[]> {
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

/** What only the runner knows. */
export interface Briefing {
  /** Why the last attempt did not count. */
  feedback?: string;
  /** False where the agent cannot write under `.git`. */
  commits?: boolean;
  /** True under the runner, which commits the draft and may renumber it. */
  seat?: boolean;
  /** Gives a proof's result in place of running it in the work tree. */
  tryProof?: (trial: Trial) => Promise<TrialResult>;
  /** What the checks gave on this code. Without it they are only named. */
  checks?: { command: string; passed: boolean }[];
  hasDependencies?: boolean;
  /** This start reads one part of a first look. */
  part?: { number: number; of: number; files: string[] };
  /** This start reads the whole after the parts, which raised these. */
  partsFound?: RaisedObjection[];
  /** This start reads what the draft left unread. */
  unread?: string[];
  /** This start only marks which of its own objections repeat earlier ones. */
  repeats?: { earlier: RaisedObjection[]; own: RaisedObjection[] };
}

/** What git tells of the code. Each is absent where the brief has no use for it, or the clone lacks a commit. */
interface CodeFacts {
  whole?: CodeChange;
  /** Since the participant's last turn. */
  since?: CodeChange;
  /** The command that shows what changed in the backlog. */
  backlog?: string;
  flags?: Flag[];
  messages?: string[];
  projectRules?: RuleFile[];
  settled?: Settled[];
}

export interface Facts extends Briefing, View, CodeFacts {
  owed: Objection[];
  /** What each owed objection's proof gives now, by id. */
  results: Map<string, TrialResult>;
}

const MOST_MESSAGES = 100;

/** The messages of the work's commits, oldest first. A turn's counts only if it is not the start of the turn's body. */
async function readMessages(repo: Repo, { dispute }: DueTurn, start: string, tip: string): Promise<string[]> {
  const args = ['rev-list', '--reverse', '--no-merges', `--max-count=${MOST_MESSAGES}`, tip, `^${start}`];
  const commits = await Promise.all(records(git(repo, args)).map((id) => readCommit(repo, id)));
  const isRepeated = ({ message }: Commit) => {
    const number = /^Disput-Turn: (\d+)$/m.exec(message)?.[1];
    const turn = number ? dispute.turns[Number(number)] : undefined;
    const subject = (message.split('\n')[0] as string).toLowerCase().replace(/^\w+(\(.*?\))?: /, '');
    return turn && (!turn.changed || oneLine(turn.body).toLowerCase().includes(subject));
  };
  return commits.flatMap((commit) => (isRepeated(commit) ? [] : commit.message.replace(/^Disput-\w+:.*/gm, '').trim()));
}

async function findBacklogDiff(repo: Repo, from: Commit | undefined, to: Commit | undefined) {
  const [was, now] = await Promise.all([from, to].map((commit) => entryAt(repo, commit?.tree, BACKLOG)));
  if (!from || !to || was?.id === now?.id) return undefined;
  return `git diff --no-ext-diff ${shortId(from.id)} ${shortId(to.id)} -- ${BACKLOG}`;
}

async function readCodeFacts(repo: Repo, due: DueTurn, { seen, firstLook }: View): Promise<CodeFacts> {
  const { head, dispute, config, next } = due;
  const commits = await commitsByTurn(repo, head.id, dispute.name);
  const start = findDiffStart(repo, commits, seen.turns[0]);
  const base = start && (await findCommit(repo, start))?.id;
  if (!base) return {};
  const own = firstLook ? undefined : lastTurnOf(seen, next);
  const baseline = own && findBaseline(repo, commits, own.turn);
  const whole = await readChange(repo, base, head.id, config);
  const since = baseline ? await readChange(repo, baseline, head.id, config, base) : undefined;
  // The round's other turns may have added to the backlog.
  const lastSeen = seen === due.ledger ? head : commits.get(seen.turns.at(-1)?.turn ?? 0);
  const backlog = await findBacklogDiff(repo, commits.get(own?.turn ?? 0), lastSeen);
  if (!roleOf(config, next)?.approves) return { whole, since, backlog };

  const files = whole.files.flatMap(({ path, from }) => (from ? [from, path] : path));
  const projectRules = await readProjectRules(repo, base, files);
  const flags = await findFlags(repo, baseline || base, head);
  if (!firstLook || isPlanning(seen)) return { whole, since, backlog, flags, projectRules };
  // A review's turns are off the branch, and note the commit that was checked out.
  const noted = readNote(seen.turns, CHECKED_OUT);
  const tip = seen.turns[0]?.author ? noted && (await findCommit(repo, noted))?.id : head.id;
  const messages = tip ? await readMessages(repo, due, base, tip) : [];
  return { whole, backlog, flags, projectRules, messages, settled: await findSettled(repo, due, tip || base, files) };
}

/** The prompt for whoever is next. It runs the proofs of what the turn owes, fenced, to show their output. */
export async function makeBrief(repo: Repo, branchState: BranchState, briefing: Briefing = {}): Promise<string> {
  const due = requireDueTurn(branchState);
  const { player, config, dispute } = due;
  if (!player) return plain(usersBrief(due));
  if (briefing.repeats) return plain(repeatsBrief(due, briefing.repeats));
  const view = makeView(due);
  const owed = [...answersOwed(view.seen, player.name), ...rulingsOwed(view.seen, player.name)];
  const code = await readCodeFacts(repo, due, view);
  const { tryProof = (trial) => runByHand(repo, config, trial, { base: code.whole?.repos[0]?.from }) } = briefing;
  const results: Facts['results'] = new Map();
  for (const objection of owed.filter(({ proof }) => proof)) {
    results.set(objection.id, await tryProof(proofTrial(dispute.name, objection, 'later')));
  }
  return plain(participantsBrief(due, player, { ...briefing, ...view, ...code, owed, results }));
}
