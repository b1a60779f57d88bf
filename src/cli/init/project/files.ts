import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../../../base/files.js';
import { isIgnored } from '../../../git/ignored.js';
import type { Repo } from '../../../git/repo.js';
import { git, records, tryGit } from '../../../git/run.js';

/** The commands that a project's own files suggest. */
export interface ProjectCommands {
  checks: string[];
  setup: string[];
}

/** A look at the work tree, by paths from its root. */
export interface ProjectFiles {
  root: string;
  /** Whether any of these is there. */
  has(...files: string[]): boolean;
  /** Without a BOM. Empty for what is no file. */
  read(file: string): string;
  /** Whether any of these files matches. */
  says(pattern: RegExp, ...files: string[]): boolean;
}

const lookAt = (root: string, read: ProjectFiles['read'], has: (file: string) => boolean): ProjectFiles => ({
  root,
  read,
  has: (...files) => files.some(has),
  says: (pattern, ...files) => files.some((file) => pattern.test(read(file))),
});

export function openProject(root: string): ProjectFiles {
  const read = (file: string) => readText(path.join(root, file)).replace(/^\ufeff/, '');
  return lookAt(root, read, (file) => fs.existsSync(path.join(root, file)));
}

/** The same look at a commit, beside the work tree's ignored files, such as `.venv`. */
export function openProjectAt(repo: Repo, commit: string): ProjectFiles {
  const disk = openProject(repo.root);
  const top = new Set(records(git(repo, ['ls-tree', '--name-only', '-z', commit]), '\0'));
  const show = (file: string) =>
    top.has(file.split('/')[0] ?? '') ? tryGit(repo, ['cat-file', '-p', `${commit}:${file}`]) : undefined;
  const read = (file: string) => show(file)?.stdout.replace(/^\ufeff/, '') ?? '';
  const has = (file: string) => top.has(file) || show(file)?.code === 0 || (disk.has(file) && isIgnored(repo, file));
  return lookAt(repo.root, read, has);
}
