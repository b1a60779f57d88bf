// What Node leaves under <git common dir>/disput/cache for the sh scripts and for its own next start.

import fs from 'node:fs';
import path from 'node:path';
import { listFolder, loadJson, remove, writeWhole } from '../base/files.js';
import { Failure, type Parsed } from '../base/messages.js';
import { CONFIG, TURNS } from '../base/paths.js';
import { listRefs } from '../git/refs.js';
import { findCommit, git, type Repo } from '../git/repo.js';
import { entryAt, isRegular } from '../git/trees.js';
import type { State } from '../protocol/state.js';
import { sharedPath } from '../record/layout.js';
import type { ParsedTurns } from '../record/state.js';
import { closedFolders, hasOpenDispute, keepTurnsIn, readConfigEntry, stateAt } from '../record/state.js';
import { readWorkFile } from '../record/work-file.js';
import { readConfig } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { hasModes, makeDormant, wakeGuard } from './install/project-hooks.js';
import { listBranchLocks } from './refuse.js';

// When the guard may be dormant: the config says `between_disputes: false`, and no dispute is open.

/** The HEAD of each work tree, this one's first. */
const listHeads = (repo: Repo): string[] => [
  'HEAD',
  ...listFolder(path.join(repo.commonDir, 'worktrees')).map((id) => `worktrees/${id}/HEAD`),
  ...(repo.gitDir === repo.commonDir ? [] : ['main-worktree/HEAD']),
];

/** The different objects that some revisions have at a path. */
function findObjects(repo: Repo, revisions: string[], file: string, type: 'blob' | 'tree'): string[] {
  const input = revisions.map((revision) => `${revision}:${file}\n`).join('');
  const found = git(repo, ['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input });
  return [...new Set(found.match(new RegExp(`(?<=^${type} )[0-9a-f]+$`, 'gm')))];
}

const readConfigs = (repo: Repo, revisions: string[]) =>
  Promise.all(findObjects(repo, revisions, CONFIG, 'blob').map((id) => readMarkedConfig(repo, id)));

/** Undefined where nothing that is checked out has a config, and the guard stays as it is. */
async function isGuardNeeded(repo: Repo): Promise<boolean | undefined> {
  const heads = listHeads(repo);
  const configs = await readConfigs(repo, heads);
  if (!configs.every(isLenient)) return true;
  const branches = [...listRefs(repo, 'refs/heads').values()];
  for (const turns of findObjects(repo, [...heads, ...branches], TURNS, 'tree')) {
    if (!(await isIdleAndMarked(repo, turns))) return true;
  }
  if (configs.length) return false;
  // The config that `init` has just written counts, unless it would overrule a committed one.
  const saved = readWorkFile(repo, CONFIG);
  if (!saved) return undefined;
  if (!isLenient(readConfig(saved))) return true;
  return (await readConfigs(repo, branches)).every(isLenient) ? false : undefined;
}

/** Wakes the guard or makes it dormant, as the repository now demands. */
export async function adjustGuard(repo: Repo): Promise<void> {
  if (!hasModes(repo)) return;
  const hasRunner = () => listBranchLocks(repo).length > 0;
  try {
    const isNeeded = hasRunner() || (await isGuardNeeded(repo));
    if (isNeeded === false) makeDormant(repo);
    // A runner may have started meanwhile.
    if (isNeeded || hasRunner()) wakeGuard(repo);
  } catch (error) {
    // In a sandbox the git directory is read-only. What else is wrong, the command that follows will say.
    if (!(error instanceof Failure || (error instanceof Error && 'syscall' in error))) throw error;
  }
}

/** Wakes the guard for a commit from or to one of these states. */
export function wakeFor(repo: Repo, ...states: State[]): void {
  if (states.some(({ open, config }) => open.length > 0 || (config && !isLenient(config)))) wakeGuard(repo);
}

const KEPT = 256;

const cachePath = (repo: Repo, name: string): string => sharedPath(repo, 'cache', name);

export function readCache(repo: Repo, name: string): string | undefined {
  const file = cachePath(repo, name);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
}

export const dropCache = (repo: Repo, name: string): void => remove(cachePath(repo, name));

function forgetOldest(folder: string): void {
  const names = fs.readdirSync(folder);
  if (names.length <= 2 * KEPT) return;
  const files = names.map((name) => path.join(folder, name));
  const ages = new Map(files.map((file) => [file, fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
  files.sort((a, b) => (ages.get(b) ?? 0) - (ages.get(a) ?? 0));
  for (const file of files.slice(KEPT)) fs.rmSync(file, { force: true });
}

/** Hooks of other work trees read at the same time, so a file appears whole. */
export function writeCache(repo: Repo, name: string, text: string): void {
  const file = cachePath(repo, name);
  writeWhole(file, text);
  forgetOldest(path.dirname(file));
}

/** Parsing this many turns again costs about as much as writing them all down. */
const TURNS_AT_ONCE = 4;

/**
 * Runs `work` knowing the folders that earlier hooks found closed and the turns that they parsed, and keeps what it
 * finds. An agent can write the cache, so only the hooks read it: the runner and `lint` parse for themselves.
 */
export async function withCache<T>(repo: Repo, work: () => Promise<T>): Promise<T> {
  for (const id of readCache(repo, 'closed')?.split('\n') ?? []) closedFolders.add(id);
  const known = closedFolders.size;
  const fileOf = (dispute: string) => `turns/${encodeURIComponent(dispute).slice(-200)}`;
  const unsaved = new Map<string, ParsedTurns>();
  keepTurnsIn({
    load: (dispute) => loadJson<ParsedTurns>(cachePath(repo, fileOf(dispute))) ?? {},
    save: (dispute, turns, added) => added >= TURNS_AT_ONCE && unsaved.set(dispute, turns),
  });
  try {
    return await work();
  } finally {
    for (const [dispute, turns] of unsaved) writeCache(repo, fileOf(dispute), JSON.stringify(turns));
    if (closedFolders.size > known) writeCache(repo, 'closed', [...closedFolders].join('\n'));
  }
}

function mark(repo: Repo, name: string): void {
  if (readCache(repo, name) === undefined) writeCache(repo, name, '');
}

/** Whether a config leaves agents alone between disputes. */
const isLenient = ({ value }: Parsed<Config>): boolean => value?.guardrails.between_disputes === false;

/** Reads a config by its blob id, and marks it for the sh scripts as lenient or strict. */
async function readMarkedConfig(repo: Repo, id: string): Promise<Parsed<Config>> {
  const config = await readConfigEntry(repo, { mode: '100644', id });
  mark(repo, `${isLenient(config) ? 'lenient' : 'strict'}/${id}`);
  // While this mark is there, each move of a branch asks whether the guard may become dormant.
  if (isLenient(config)) mark(repo, 'may-sleep');
  return config;
}

/** Whether no dispute is open in a tree of .disput/turns/. An idle one is marked, so that git needs no Node there again. */
async function isIdleAndMarked(repo: Repo, id: string): Promise<boolean> {
  if (readCache(repo, `idle/${id}`) === undefined && (await hasOpenDispute(repo, id))) return false;
  mark(repo, `idle/${id}`);
  return true;
}

/** The state of a tree, with both marks made. */
export async function markedStateAt(repo: Repo, tree: string | undefined): Promise<State> {
  const [state, turns, config] = await Promise.all([
    stateAt(repo, tree),
    entryAt(repo, tree, TURNS),
    entryAt(repo, tree, CONFIG),
  ]);
  if (turns && state.open.length === 0) mark(repo, `idle/${turns.id}`);
  if (config && isRegular(config)) await readMarkedConfig(repo, config.id);
  return state;
}

/** Starts the cache anew with the branches that are there, so that a person's first commit needs no Node. */
export async function resetCache(repo: Repo): Promise<void> {
  for (const name of ['closed', 'idle', 'lenient', 'strict', 'turns']) dropCache(repo, name);
  await withCache(repo, async () => {
    for (const tip of ['HEAD', ...listRefs(repo, 'refs/heads').values()]) {
      await markedStateAt(repo, (await findCommit(repo, tip))?.tree);
    }
  });
}
