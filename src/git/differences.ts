import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from '../base/files.js';
import { hiddenChanges } from './hidden-changes.js';
import type { Repo } from './repo.js';
import { git, NO_HOOKS, records, STATUS_QUERY, tryGit } from './run.js';
import { withOwnIndex } from './snapshot.js';
import { hasSubmodules, listSubmodules, openSubmodule } from './submodules.js';

const holdsNoFile = (folder: string): boolean =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .every((entry) => entry.isDirectory() && holdsNoFile(path.join(folder, entry.name)));

interface Differences {
  edited: string[];
  added: string[];
}

/** The outer `git status` sees nothing in a submodule that is not checked out, and not all in one that is. */
function compareSubmodule(repo: Repo, { folder, id }: { folder: string; id: string }): Differences {
  const place = path.join(repo.root, folder);
  const inside = (names: string[]) => names.map((name) => `${folder}/${name}`);
  const submodule = openSubmodule(place);
  if (!submodule) return { edited: [], added: inside(listFolder(place)) };
  if (tryGit(submodule, ['rev-parse', 'HEAD']).stdout.trim() !== id) return { edited: [folder], added: [] };
  const { edited, added } = compareWorkTree(submodule, id);
  return { edited: inside(edited), added: inside(added) };
}

/**
 * Where the work tree differs from a fresh checkout of `tree`, ignored files aside: edits, also those that git was told
 * not to see, untracked files, empty folders, edits in submodules, and repositories that are no submodules.
 */
export function compareWorkTree(repo: Repo, tree: string): Differences {
  const submodules = hasSubmodules(repo) ? listSubmodules(repo, tree) : new Map();
  const compare = (env: NodeJS.ProcessEnv) => {
    const list = (...args: string[]) => records(git(repo, [...NO_HOOKS, ...args, '-z'], { env }), '\0');
    git(repo, [...NO_HOOKS, 'read-tree', '--reset', '-i', tree], { env });
    const status = list(...STATUS_QUERY, '-unormal', '--ignore-submodules=none');
    const those = (pattern: RegExp) => status.filter((line) => pattern.test(line)).map((line) => line.slice(3));
    const others = list('ls-files', '--others', '--directory', '--exclude-standard');
    const empty = others.filter((name) => name.endsWith('/') && holdsNoFile(path.join(repo.root, name)));
    const links = list('ls-files', '--stage').flatMap((line) => {
      const [, id, folder] = /^160000 (\w+) \d\t(.*)$/s.exec(line) ?? [];
      return id && folder ? [{ folder, id }] : [];
    });
    return { edited: those(/^.[^ ?]/), added: [...those(/^\?/), ...empty], links };
  };
  const { edited, added, links } = withOwnIndex(repo, compare, path.join(repo.gitDir, 'index'));
  const inner = links.map((link): Differences & { folder?: string } => {
    if (!submodules.has(link.folder)) return { edited: [], added: [link.folder] };
    return { ...compareSubmodule(repo, link), folder: link.folder };
  });
  // The outer status calls a submodule edited even if it only has a new file.
  const explained = new Set(
    inner.flatMap((each) => (each.edited.length + each.added.length ? (each.folder ?? []) : [])),
  );
  return {
    edited: [
      ...edited.filter((file) => !explained.has(file)),
      ...hiddenChanges(repo),
      ...inner.flatMap((each) => each.edited),
    ],
    added: [...added, ...inner.flatMap((each) => each.added)],
  };
}
