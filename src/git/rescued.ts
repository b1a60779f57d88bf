import type { Repo } from './repo.js';
import { RESCUE } from './rescue.js';
import { git, records } from './run.js';

export interface Rescued {
  ref: string;
  /** The subject of its commit. */
  what: string;
  /** The command that brings it back. */
  restore: string;
}

/** Ends the label of a rescue ref whose commit holds uncommitted files, on top of the commit that they were left on. */
export const FILES = 'files';

export function restoreCommand(ref: string): string {
  const [, label = '', id] = /^(.*)-([0-9a-f]+)$/.exec(ref) ?? [];
  return label.endsWith(`-${FILES}`) ? `git cherry-pick -n ${ref}` : `git branch rescued-${id ?? 'work'} ${ref}`;
}

export const listRescued = (repo: Repo): Rescued[] =>
  records(git(repo, ['for-each-ref', '--sort=-refname', '--format=%(refname) %(subject)', RESCUE])).map((line) => {
    const [ref = '', ...words] = line.split(' ');
    return { ref, what: words.join(' '), restore: restoreCommand(ref) };
  });
