import { mapInBatches, memo } from '../base/async.js';
import { Failure, type Parsed, type Problem, Refusal } from '../base/messages.js';
import { CONFIG, folderOf, TURNS, turnFile } from '../base/paths.js';
import { currentBranch } from '../git/refs.js';
import { type Commit, findCommit, type Repo } from '../git/repo.js';
import { type Entry, entryAt, isTree, nameOf, readEntry, readTree } from '../git/trees.js';
import { type Ledger, ledgerOf } from '../protocol/ledger.js';
import { configFor, participantNamed } from '../protocol/roles.js';
import { type Dispute, disputeOf, type State, standingOf, turnNames } from '../protocol/state.js';
import { readConfig } from '../schema/config.js';
import { readTurn, type TurnReading } from '../schema/turn.js';
import type { Config, Participant, Turn } from '../schema/types.js';
import { readSeatLabel, seatedState } from './layout.js';
import { readWorkFile } from './work-file.js';

/** What is checked out, however broken. */
export interface Checkout {
  /** The full ref. Absent on a detached HEAD. */
  branch?: string;
  /** Absent on an unborn branch. */
  head?: Commit;
  state: State;
  dispute?: Dispute;
}

export interface BranchState extends Checkout {
  /** In a dispute, the committed config. On an idle branch, the work tree's, which the next turn 0 commits. */
  config: Config;
  ledger: Ledger;
  /** A participant or USER. Absent on an idle branch. */
  next?: string;
  player?: Participant;
  /** What is wrong with the record. Only the user's DONE can follow it. */
  problems: Problem[];
}

/** The state of a branch on which a turn is due. */
export interface DueTurn extends BranchState {
  head: Commit;
  dispute: Dispute;
  next: string;
  number: number;
  file: string;
}

export async function readCheckout(repo: Repo): Promise<Checkout> {
  const reading = findCommit(repo, 'HEAD');
  const branch = currentBranch(repo);
  const head = await reading;
  const committed = await stateAt(repo, head?.tree);
  const label = readSeatLabel(repo);
  const state = label?.participant && label.head === head?.id ? seatedState(committed, label.participant) : committed;
  return { branch, head, state, dispute: state.open[0] };
}

function configOf(repo: Repo, { state, dispute }: Checkout): Config {
  const saved = dispute ? undefined : readWorkFile(repo, CONFIG);
  const config = saved ? readConfig(saved) : state.config;
  if (!config) throw new Failure(`this repository has no ${CONFIG}`, 'run `disput init`');
  if (!config.value) throw new Refusal(config.problems);
  return config.value;
}

const END_IT = 'the user ends the dispute with `disput decide --done "why"`';

export function branchStateAt(repo: Repo, position: Checkout): BranchState {
  const { state, dispute } = position;
  const config = configFor(dispute?.turns[0], configOf(repo, position));
  const problems: Problem[] = [
    ...(dispute?.problems ?? []),
    ...state.open.slice(1).map(({ name }): Problem => {
      return { rule: 'turn-file', message: 'a second dispute is open', file: folderOf(name) };
    }),
  ].map((problem) => ({ ...problem, fix: `the record is broken: ${END_IT}` }));
  const player = problems.length ? undefined : participantNamed(config, dispute?.turns.at(-1)?.next ?? '');
  const next = dispute && (player?.name ?? 'USER');
  return { ...position, config, ledger: ledgerOf(dispute?.turns ?? [], config), next, player, problems };
}

export const readBranchState = async (repo: Repo): Promise<BranchState> =>
  branchStateAt(repo, await readCheckout(repo));

export function requireDueTurn(branchState: BranchState): DueTurn {
  const { head, dispute, next, problems } = branchState;
  if (!head || !dispute || !next) throw new Failure('no dispute is open here', 'open one: disput start "task"');
  if (problems.length) throw new Refusal(problems);
  const number = dispute.last + 1;
  return { ...branchState, head, dispute, next, number, file: turnFile(dispute.name, number, next.toLowerCase()) };
}

/** Turns are played on a branch: one committed on a detached HEAD is lost at the next checkout. */
export function requireBranch({ branch }: Pick<Checkout, 'branch'>): string {
  if (!branch) throw new Failure('HEAD is detached', 'go to a branch with `git switch NAME`, or `git switch -c NAME`');
  return branch;
}

/** The state of a dispute at a commit that need not be checked out. */
export async function readStateAtCommit(repo: Repo, branch: string, head: Commit): Promise<BranchState> {
  const state = await stateAt(repo, head.tree);
  return branchStateAt(repo, { branch, head, state, dispute: state.open[0] });
}

/** One folder of .disput/turns/, by its name and tree id. */
export interface Folder {
  name: string;
  id: string;
}

/** The tree ids of the folders that are known to be closed. The hooks add those of their cache. */
export const closedFolders = new Set<string>();

const readings = memo<TurnReading>(4096);
const configs = memo<Parsed<Config>>(16);
const states = memo<Pick<State, 'open' | 'orphans'>>(16);

export const readTurnEntry = (repo: Repo, entry: Entry, file: string): Promise<TurnReading> =>
  readings(`${entry.id} ${file}`, async () => readTurn(await readEntry(repo, entry, file)));

async function turnsIn(repo: Repo, { name, id }: Folder) {
  const tree = await readTree(repo, id);
  const names = turnNames(tree.keys()).filter((file) => !isTree(tree.get(file)));
  const read = (file: string) => readTurnEntry(repo, tree.get(file) as Entry, `${folderOf(name)}/${file}`);
  return { tree, names, read };
}

/** The turn files of the dispute that was read last, by name: the next commit's has the same ones, and one more. */
let latest = { name: '', files: new Map<string, { id: string; reading: TurnReading }>() };

/** A dispute's sound turns, by blob id. */
export type ParsedTurns = Record<string, Omit<Turn, 'lineOf'>>;

/** Where parsed turns outlast the process. */
interface TurnStore {
  load(dispute: string): ParsedTurns;
  save(dispute: string, turns: ParsedTurns, added: number): unknown;
}

let store: TurnStore | undefined;

export function keepTurnsIn(given: TurnStore): void {
  store = given;
}

/** No problem points into a sound turn that is committed, so its lines are not kept. */
function recallTurns(dispute: string): typeof latest.files {
  return new Map(
    Object.entries(store?.load(dispute) ?? {}).flatMap(([id, fields]) => {
      if (typeof fields?.file !== 'string') return [];
      const turn = { ...fields, lineOf: () => 1 };
      const reading = { file: turn.file, turn, done: turn.next === 'DONE', problems: [] };
      return [[turn.file.slice(folderOf(dispute).length + 1), { id, reading }] as const];
    }),
  );
}

const soundTurns = (files: typeof latest.files): ParsedTurns =>
  Object.fromEntries(
    [...files.values()].flatMap(({ id, reading: { turn, problems } }) =>
      turn && !problems.length ? [[id, turn]] : [],
    ),
  );

export async function readDispute(repo: Repo, folder: Folder): Promise<Dispute> {
  const { tree, names, read } = await turnsIn(repo, folder);
  if (latest.name !== folder.name) latest = { name: folder.name, files: recallTurns(folder.name) };
  const { files } = latest;
  const idOf = (name: string) => (tree.get(name) as Entry).id;
  const missing = new Set(names.filter((name) => files.get(name)?.id !== idOf(name)));
  const all = await Promise.all(names.map((name) => (missing.has(name) ? read(name) : files.get(name)?.reading)));
  for (const [at, name] of names.entries()) files.set(name, { id: idOf(name), reading: all[at] as TurnReading });
  store?.save(folder.name, soundTurns(files), missing.size);
  return disputeOf(folder.name, all as TurnReading[]);
}

export async function standingOfFolder(repo: Repo, folder: Folder): Promise<ReturnType<typeof standingOf>> {
  if (closedFolders.has(folder.id)) return 'closed';
  const { names, read } = await turnsIn(repo, folder);
  const last = names.at(-1);
  const standing = standingOf(names, last !== undefined && (await read(last)).done);
  if (standing === 'closed') closedFolders.add(folder.id);
  return standing;
}

/** Enough to keep git busy. A thousand folders at once would all be in memory together. */
const FOLDERS_AT_ONCE = 8;

const standingsOf = (repo: Repo, folders: Folder[]): Promise<string[]> =>
  mapInBatches(folders, FOLDERS_AT_ONCE, (folder) => standingOfFolder(repo, folder));

async function foldersIn(repo: Repo, turns: Entry | undefined, skip?: Set<string>): Promise<Folder[]> {
  const folders: Folder[] = [];
  for (const [key, entry] of await readTree(repo, isTree(turns) ? turns.id : undefined)) {
    if (isTree(entry) && !skip?.has(entry.id)) folders.push({ name: nameOf(key), id: entry.id });
  }
  return folders;
}

/** Every dispute's folder in a tree, closed ones included. */
export const foldersAt = async (repo: Repo, tree: string | undefined): Promise<Folder[]> =>
  foldersIn(repo, await entryAt(repo, tree, TURNS));

/** Whether a tree of .disput/turns/ holds an open dispute. Only the last turn of each is read. */
export const hasOpenDispute = async (repo: Repo, id: string): Promise<boolean> =>
  (await standingsOf(repo, await foldersIn(repo, { mode: '40000', id }, closedFolders))).includes('open');

export const readConfigEntry = (repo: Repo, entry: Entry): Promise<Parsed<Config>> =>
  configs(entry.id, async () => readConfig(await readEntry(repo, entry, CONFIG)));

export async function configAt(repo: Repo, tree: string | undefined): Promise<Parsed<Config> | undefined> {
  const entry = await entryAt(repo, tree, CONFIG);
  return entry && readConfigEntry(repo, entry);
}

/** The state of a tree. No id stands for an unborn branch. */
export async function stateAt(repo: Repo, tree: string | undefined): Promise<State> {
  const turns = await entryAt(repo, tree, TURNS);
  const disputes = await states(turns?.id ?? '', async () => {
    const folders = await foldersIn(repo, turns, closedFolders);
    const standings = await standingsOf(repo, folders);
    const those = (standing: string) => folders.filter((_, index) => standings[index] === standing);
    const open = await Promise.all(those('open').map((folder) => readDispute(repo, folder)));
    return { open, orphans: those('orphan').map(({ name }) => name) };
  });
  return { config: await configAt(repo, tree), ...disputes };
}
