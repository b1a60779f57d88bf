import fs from 'node:fs';
import path from 'node:path';
import type { Repo } from '../../git/repo.js';

/** The one hook of a commit that `--no-verify` does not skip. */
export const SHARED_HOOK = 'prepare-commit-msg';

/** For another manager's hook: installs the guard where it is missing, and stops the commit that it has not judged. */
export const SHARED_LINE =
  'test -f "$(git rev-parse --git-common-dir)/disput/config" || ' +
  '{ PATH="node_modules/.bin:$PATH" disput init && echo "the guard is installed: commit again"; exit 1; }';

interface Manager {
  name: string;
  /** Its own files, at the root of the repository. */
  files: RegExp;
  snippet: (file: string) => string;
}

const MANAGERS: Manager[] = [
  { name: 'husky', files: /^\.husky$/, snippet: () => `to .husky/${SHARED_HOOK}:\n${SHARED_LINE}` },
  {
    name: 'lefthook',
    files: /^\.?lefthook\.(ya?ml|toml|jsonc?)$/,
    snippet: (file) => `to ${file}:\n${SHARED_HOOK}: { commands: { disput: { run: '${SHARED_LINE}' } } }`,
  },
  {
    name: 'pre-commit',
    files: /^\.pre-commit-config\.yaml$/,
    snippet: (file) =>
      `to "repos" in ${file}:\n- { repo: local, hooks: [{ id: disput, name: disput, language: system, always_run: true, ` +
      `pass_filenames: false, entry: sh -c, args: ['${SHARED_LINE}'] }] }`,
  },
  {
    name: 'simple-git-hooks',
    files: /^\.?simple-git-hooks\.([cm]?js|json)$/,
    snippet: (file) => `to ${file}:\n${JSON.stringify(SHARED_HOOK)}: ${JSON.stringify(SHARED_LINE)}`,
  },
];

export const isManagersFile = (name: string): boolean => MANAGERS.some(({ files }) => files.test(name));

/** The hook manager that has a file in the work tree, and what to add to it to share the guard. */
export function managerOf({ root }: Repo): { name: string; advice: string } | undefined {
  const names = fs.readdirSync(root);
  for (const { name, files, snippet } of MANAGERS) {
    const file = names.find((each) => files.test(each));
    if (file) return { name, advice: `${name} manages this repository's hooks: add this line ${snippet(file)}` };
  }
  return undefined;
}

/** The pre-commit framework refuses to install while `git config core.hooksPath` gives a value. */
export const PRE_COMMIT_INSTALL = 'GIT_CONFIG=/dev/null pre-commit install';

export const awaitsPreCommit = (repo: Repo, project: string): boolean =>
  fs.existsSync(path.join(repo.root, '.pre-commit-config.yaml')) && !fs.existsSync(path.join(project, 'pre-commit'));
