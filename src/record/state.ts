import { mapInBatches } from '../base/batches.js';
import { memo } from '../base/memo.js';
import { CONFIG, folderOf, TURNS } from '../base/paths.js';
import type { Parsed } from '../base/problem.js';
import { type Entry, entryAt, isTree, nameOf, readEntry, readTree } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { type Dispute, disputeOf, type State, standingOf, turnNames } from '../protocol/state.js';
import { readConfig } from '../schema/config.js';
import { readTurn, type TurnReading } from '../schema/turn.js';
import type { Config, Turn } from '../schema/types.js';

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
