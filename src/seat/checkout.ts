import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { runTool } from '../base/tools.js';
import type { Repo } from '../git/repo.js';
import { git } from '../git/run.js';
import { writeGitDirectory } from './git-directory.js';

/** A hook's own variables would aim git at the repository that is being committed to. */
const aimedAt = ({ gitDir }: Repo, root: string, index?: string): NodeJS.ProcessEnv => ({
  GIT_DIR: gitDir,
  GIT_WORK_TREE: root,
  GIT_INDEX_FILE: index,
  GIT_COMMON_DIR: undefined,
});

const PLAIN = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.untrackedCache=false',
  'core.splitIndex=false',
  'index.sparse=false',
  'submodule.recurse=false',
  'checkout.workers=0',
];

export interface Checking {
  /** The repository that has the objects. Its filters apply. */
  source: Repo;
  /** The work tree whose submodules are at hand. */
  origin: string;
  root: string;
  /** A folder outside `root` for the indexes, which make a later checkout touch only what has changed. */
  indexes: string;
  branch: string;
  head: string;
  tree: string;
  signal?: AbortSignal;
}

export function findSubmodule(folder: string): Repo | undefined {
  if (!fs.existsSync(path.join(folder, '.git'))) return undefined;
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const gitDir = git({ root: folder }, ['rev-parse', '--absolute-git-dir'], { env });
  return { root: folder, gitDir, commonDir: gitDir };
}

/** Makes `root` a repository that holds `tree` and its submodules, and no other file but ignored ones. Gives the submodules' paths, nested ones too. */
export async function checkOut(checking: Checking): Promise<string[]> {
  const { source, origin, root, indexes, branch, head, tree, signal } = checking;
  const index = path.join(indexes, `index-${createHash('sha1').update(root).digest('hex')}`);
  const env = aimedAt(source, root, index);
  const run = (...args: string[]) =>
    runTool('git', [...PLAIN.flatMap((each) => ['-c', each]), ...args], { cwd: root, env, signal });
  const isReused = fs.existsSync(index);
  fs.mkdirSync(root, { recursive: true });
  writeGitDirectory(path.join(root, '.git'), source, branch, head, { env: aimedAt(source, source.root) });
  await run('read-tree', '--reset', '-u', '--end-of-options', tree);
  if (isReused) await run('clean', '-ffdq');
  if (fs.existsSync(index)) fs.cpSync(index, path.join(root, '.git', 'index'), { preserveTimestamps: true });

  const listed = fs.existsSync(path.join(root, '.gitmodules')) ? await run('ls-files', '--stage', '-z') : '';
  const declared = listed ? await run('config', '--file', '.gitmodules', '-z', '--list') : '';
  const submodules: string[] = [];
  for (const [, commit = '', name = ''] of listed.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]+)/g)) {
    const submodule = declared.includes(`.path\n${name}\0`) && findSubmodule(path.join(origin, name));
    if (!submodule) continue;
    const place = { source: submodule, origin: submodule.root, root: path.join(root, name) };
    const nested = await checkOut({ ...checking, ...place, branch: 'refs/heads/seat', head: commit, tree: commit });
    submodules.push(name, ...nested.map((each) => `${name}/${each}`));
  }
  return submodules;
}
