// The config that judges a review. A config names the approvers and can run anything, so the work never chooses it.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { statOrNothing, withTempFolder, writeWhole } from '../base/files.js';
import { Failure, listOf, Refusal, type Source, sourceOf } from '../base/messages.js';
import { CONFIG, isCode } from '../base/paths.js';
import { isAncestor, mergeBase, shortName } from '../git/refs.js';
import { type Commit, git, NO_HOOKS, type Repo, readCommit, records, tryGit } from '../git/repo.js';
import { readFile, withOwnIndex } from '../git/trees.js';
import { stageFiles } from '../git/work-tree.js';
import { matcher } from '../protocol/globs.js';
import { PROTECTED_PATHS, readConfig } from '../schema/config.js';
import type { Config } from '../schema/types.js';
import { sharedPath } from './layout.js';
import { listTrustedDefaults, type WorkTip } from './review-base.js';
import { configAt } from './state.js';
import { readWorkFile } from './work-file.js';

// A config can run anything, so `run --sync` and `review` take a changed one only if a person has seen it in this clone.

/** Remembers the config in the work tree, which a person has just run `disput init` over. */
export function trustConfig(repo: Repo): void {
  const source = readWorkFile(repo, CONFIG);
  if (source) writeWhole(sharedPath(repo, 'trusted'), source.bytes);
}

export function readTrustedConfig(repo: Repo): Config | undefined {
  const file = sharedPath(repo, 'trusted');
  return fs.existsSync(file) ? readConfig(sourceOf(CONFIG, fs.readFileSync(file))).value : undefined;
}

// The files of the work tree that are part of the work.

const LARGEST_NEW_FILE_MB = 50;

/** Those of these files that git would ignore under the .gitignore files of a commit. */
async function keepIgnoredAt(repo: Repo, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { tree } = await readCommit(repo, commit);
  const foldersOf = (file: string) => file.split('/').map((_, depth, names) => names.slice(0, depth).join('/'));
  const names = [...new Set(files.flatMap(foldersOf))].map((folder) => path.join(folder, '.gitignore'));
  const found = await Promise.all(names.map((name) => readFile(repo, tree, name)));
  return withTempFolder((root) => {
    for (const rules of found) if (rules) writeWhole(path.join(root, rules.file), rules.bytes);
    // Without the `./`, a name that begins with a colon would be read as a pathspec's magic.
    const input = files.map((file) => `./${file}\0`).join('');
    const options = { input, env: { GIT_DIR: repo.gitDir, GIT_WORK_TREE: root } };
    const { stdout } = tryGit({ root }, ['check-ignore', '--no-index', '-z', '--stdin'], options);
    return records(stdout, '\0').map((file) => file.slice(2));
  });
}

function assertNoneHuge({ root }: Repo, files: string[]): void {
  const huge = files.filter((file) => (statOrNothing(path.join(root, file))?.size ?? 0) > LARGEST_NEW_FILE_MB << 20);
  if (huge.length)
    throw new Failure(
      `a new file is over ${LARGEST_NEW_FILE_MB} MB: ${listOf(huge)}`,
      'list it in .gitignore, or `git add` it if it is part of the work',
    );
}

/**
 * The tree that `git add --all` would stage now, less the untracked files in `leftOut`: those that the base ignores,
 * those that are protected, and folders that are repositories of their own. The index is not touched.
 */
export async function snapshotWork(
  repo: Repo,
  base: string,
  config: ChosenConfig,
): Promise<{ tree: string; leftOut: string[] }> {
  const untracked = records(git(repo, ['ls-files', '--others', '--exclude-standard', '-z']), '\0').filter(isCode);
  const listed = parseChosen(config)?.guardrails.protected_paths ?? [];
  const isProtected = matcher(listed.length || config.from === 'project' ? listed : PROTECTED_PATHS);
  const ignored = new Set(await keepIgnoredAt(repo, base, untracked));
  const isLeftOut = (file: string) => file.endsWith('/') || ignored.has(file) || isProtected(file);
  const added = untracked.filter((file) => !isLeftOut(file));
  assertNoneHuge(repo, added);
  const snapshot = (env: NodeJS.ProcessEnv) => {
    git(repo, ['-c', 'core.safecrlf=false', ...NO_HOOKS, 'add', '--update', '--sparse'], { env });
    stageFiles(repo, added, env);
    return git(repo, [...NO_HOOKS, 'write-tree'], { env });
  };
  return { tree: withOwnIndex(repo, snapshot, path.join(repo.gitDir, 'index')), leftOut: untracked.filter(isLeftOut) };
}

export interface ChosenConfig {
  from: 'project' | 'own' | 'made';
  /** Absent where nobody wrote a config, and one has to be made. */
  text?: string;
  /** Says which config was passed over. */
  warning?: string;
}

type Reviewed = WorkTip & { base: string; isOthers?: boolean };

interface Offer {
  from: ChosenConfig['from'];
  source?: Source;
  /** Whose it is, in words. */
  name: string;
}

const readConfigAt = async (repo: Repo, revision: string | undefined): Promise<Source | undefined> =>
  revision ? readFile(repo, (await readCommit(repo, revision)).tree, CONFIG) : undefined;

function isSameConfig(a: Source | undefined, b: Source | undefined): boolean {
  if (!a || !b) return false;
  if (Buffer.compare(a.bytes, b.bytes) === 0) return true;
  const { value } = readConfig(a);
  return value !== undefined && isDeepStrictEqual(value, readConfig(b).value);
}

async function findProjects(repo: Repo, defaults: string[], { branch, head, base }: Reviewed) {
  for (const ref of defaults) {
    const isUnderReview = ref === `refs/heads/${branch}` || !isAncestor(repo, mergeBase(repo, ref, head) ?? base, base);
    const source = await readConfigAt(repo, isUnderReview ? mergeBase(repo, ref, base) : ref);
    if (source) return { from: 'project', source, name: `${isUnderReview ? 'the base' : shortName(ref)}'s` } as const;
    if (isUnderReview) break;
  }
  return undefined;
}

function findOwn(): Offer {
  const file = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'disput', 'config.yaml');
  if (!fs.existsSync(file)) return { from: 'made', name: 'one made from the agent CLIs on PATH' };
  return { from: 'own', source: sourceOf(file, fs.readFileSync(file)), name: file };
}

function take({ from, source }: Omit<Offer, 'name'>, warning?: string): ChosenConfig {
  if (!source) return { from, warning };
  const { value, problems } = readConfig(source);
  if (!value) throw new Refusal(problems);
  return { from, text: Buffer.from(source.bytes).toString(), warning };
}

/** The default branch's, else the person's own, else a made one. Before those, a changed one that `disput init` has seen. */
export async function chooseReviewConfig(repo: Repo, work: Reviewed): Promise<ChosenConfig> {
  const defaults = listTrustedDefaults(repo);
  const offer: Offer = (await findProjects(repo, defaults, work)) ?? findOwn();
  const works = work.isOthers ? await readConfigAt(repo, work.head) : readWorkFile(repo, CONFIG);
  if (!work.isOthers && (!works || isSameConfig(works, offer.source))) return take(offer);

  const fork = offer.from === 'project' ? mergeBase(repo, defaults[0] as string, work.base) : undefined;
  const isOlder = isSameConfig(works, await readConfigAt(repo, fork));
  const persons = work.isOthers ? offer.from !== 'project' && readWorkFile(repo, CONFIG) : !isOlder && works;
  const trusted = persons && readTrustedConfig(repo);
  const isTrusted = trusted && isDeepStrictEqual(readConfig(persons).value, trusted);
  const chosen: Offer = isTrusted ? { from: 'project', source: persons, name: "your work tree's" } : offer;
  if (!works || isSameConfig(works, chosen.source)) return take(chosen);

  const advice = isOlder
    ? ', which is newer'
    : work.isOthers
      ? ''
      : '; to have it count, a person reads it and runs `disput init`';
  return take(chosen, `the work's ${CONFIG} is passed over, and this review's config is ${chosen.name}${advice}`);
}

const parseChosen = ({ text }: ChosenConfig): Config | undefined =>
  text === undefined ? undefined : readConfig(sourceOf(CONFIG, text)).value;

/** Whether the review that ends in `tip` has the chosen config. A made one varies with who asks, so any plain cast will do. */
export async function isUnderConfig(repo: Repo, tip: Commit, chosen: ChosenConfig): Promise<boolean> {
  const config = (await configAt(repo, tip.tree))?.value;
  if (chosen.from !== 'made') return isDeepStrictEqual(config, parseChosen(chosen));
  const hasWriter = Object.values(config?.roles ?? {}).some(({ writes }) => writes);
  return (
    !hasWriter &&
    (config?.participants.every(({ agent, model, args, env }) => agent && !model && !args && !env) ?? false)
  );
}
