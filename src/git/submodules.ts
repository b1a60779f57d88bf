import fs from 'node:fs';
import path from 'node:path';
import { listFolder, statOrNothing } from '../base/files.js';
import { resolveId } from './refs.js';
import { type GitPlace, git, type Repo, tryGit } from './repo.js';

export const GITLINK = '160000';

export const hasSubmodules = ({ root }: { root: string }): boolean => fs.existsSync(path.join(root, '.gitmodules'));

export const isRepository = (folder: string): boolean => fs.existsSync(path.join(folder, '.git'));

/** The names of the submodules in the work tree's .gitmodules, or in a commit's, by path. */
export function listSubmodules(place: { root: string }, commit?: string): Map<string, string> {
  const source = commit ? ['--blob', `${commit}:.gitmodules`] : ['--file', '.gitmodules'];
  const { stdout } = tryGit(place, ['config', ...source, '-z', '--get-regexp', '^submodule\\..*\\.path$']);
  const entries = [...stdout.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)];
  return new Map(entries.map(([, name = '', folder = '']) => [folder.replace(/\/+$/, ''), name]));
}

/** The repository that is checked out in a submodule's folder, if one is. */
export function openSubmodule(root: string): (Repo & GitPlace) | undefined {
  if (!statOrNothing(root)?.isDirectory() || !isRepository(root)) return undefined;
  const place = { root, isSubmodule: true };
  const query = ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir', '--show-prefix'];
  const [gitDir, commonDir, prefix] = tryGit(place, query).stdout.split('\n');
  // Git passes over a `.git` that is no repository, and finds the outer one.
  return gitDir && commonDir && !prefix ? { ...place, gitDir, commonDir } : undefined;
}

const listFolders = (repo: Repo): string[] =>
  hasSubmodules(repo)
    ? [...listSubmodules(repo).keys()].filter((folder) => !/(^|\/)\.\.(\/|$)|^\/|^$/.test(folder))
    : [];

interface Submodule {
  /** From the root of the outermost repository. */
  folder: string;
  /** Absent unless it is checked out. */
  repo?: Repo;
}

/** The submodules at any depth, each before those inside it. Those are looked up only when the caller goes on. */
export function* walkSubmodules(parent: Repo, prefix = ''): Generator<Submodule> {
  const folders = listFolders(parent);
  const index = folders.length
    ? git(parent, ['--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...folders])
    : '';
  for (const [, name = ''] of index.matchAll(/(?:^|\0)160000 \w+ 0\t([^\0]+)/g)) {
    const repo = openSubmodule(path.join(parent.root, name));
    yield { folder: prefix + name, repo };
    if (repo) yield* walkSubmodules(repo, `${prefix}${name}/`);
  }
}

/** The files in the folder of a submodule that is not checked out, by path from `root`. No git command lists them. */
export const listStrayFiles = (root: string, folder: string): string[] =>
  (statOrNothing(path.join(root, folder))?.isDirectory() ? listFolder(path.join(root, folder)) : []).flatMap((name) => {
    const file = `${folder}/${name}`;
    return statOrNothing(path.join(root, file))?.isDirectory() ? listStrayFiles(root, file) : [file];
  });

/**
 * After a move from the commit `from`, checks out what the index names in each submodule that is still where `from` had it.
 * That loses nothing and needs no fetch.
 */
export function alignSubmodules(repo: Repo, from = 'HEAD@{1}'): void {
  const update = ['--literal-pathspecs', 'submodule', '-q', 'update', '--checkout', '--no-fetch', '--recursive', '--'];
  for (const folder of listFolders(repo)) {
    const submodule = openSubmodule(path.join(repo.root, folder));
    if (submodule && resolveId(repo, `${from}:${folder}`) === resolveId(submodule, 'HEAD'))
      tryGit(repo, [...update, folder]);
  }
}
