// The files of the work tree that are part of the work.

import path from 'node:path';
import { Failure } from '../base/errors.js';
import { statOrNothing, withTempFolder, writeWhole } from '../base/files.js';
import { isCode } from '../base/paths.js';
import { listOf } from '../base/text.js';
import { readCommit, readFile } from '../git/objects.js';
import type { Repo } from '../git/repo.js';
import { git, NO_HOOKS, records, tryGit } from '../git/run.js';
import { withOwnIndex } from '../git/snapshot.js';
import { stageFiles } from '../git/work-tree.js';
import { matcher } from '../protocol/globs.js';
import { PROTECTED_PATHS } from '../schema/defaults.js';
import { type ChosenConfig, parseChosen } from './review-config.js';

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
