// A seat's git directory borrows the objects of the repository that it comes from, and shares nothing else with it: what an
// agent does there to refs, the stash or the config stays there, and no seat sees another's commits.

import fs from 'node:fs';
import path from 'node:path';
import { remove, writeWhole } from '../base/files.js';
import { shellQuote } from '../base/text.js';
import type { Repo } from '../git/repo.js';
import type { GitOptions } from '../git/run.js';
import { git, records, tryGit } from '../git/run.js';

/** The settings that decide what a file looks like in the work tree, and who commits. */
const INHERITED =
  '^(user\\.(name|email)|filter\\..*|core\\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile))$';

const refuseOtherRefs = (branch: string) => `#!/bin/sh
[ "$1" = prepared ] || exit 0
while read -r old new ref; do
  case $ref in ${shellQuote(branch)}) ;; refs/heads/*)
    echo "disput: refused [rewrite]: in a seat an agent may not touch $ref" >&2
    exit 1 ;;
  esac
done
`;

function configText(source: Repo, head: string, options: GitOptions): string {
  const quoted = (value: string) => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const inherited = records(tryGit(source, ['config', '-z', '--get-regexp', INHERITED], options).stdout, '\0').map(
    (entry) => {
      const [, section, middle, name, value = 'true'] =
        /^([^.]+)(?:\.([^\n]*))?\.([^.\n]+)(?:\n(.*))?$/s.exec(entry) ?? [];
      return `[${section}${middle ? ` ${quoted(middle)}` : ''}]\n${name} = ${quoted(value)}`;
    },
  );
  const format =
    head.length > 40
      ? 'repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256'
      : 'repositoryFormatVersion = 0';
  return [
    ...inherited,
    '[gc]\nauto = 0\n[maintenance]\nauto = false',
    `[core]\nbare = false\nhooksPath = .git/hooks\n${format}\n`,
  ].join('\n');
}

/** Makes `gitDir` anew, with `branch` at `head` and a copy of the other branches and the tags. */
export function writeGitDirectory(
  gitDir: string,
  source: Repo,
  branch: string,
  head: string,
  options: GitOptions,
): void {
  const refs = records(
    git(
      source,
      ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'],
      options,
    ),
  );
  const files: Record<string, string> = {
    HEAD: `ref: ${branch}\n`,
    [branch]: `${head}\n`,
    'packed-refs': refs.map((line) => `${line}\n`).join(''),
    'objects/info/alternates': `${path.join(source.commonDir, 'objects')}\n`,
    config: configText(source, head, options),
  };
  remove(gitDir);
  for (const [name, text] of Object.entries(files)) writeWhole(path.join(gitDir, name), text);
  writeWhole(path.join(gitDir, 'hooks', 'reference-transaction'), refuseOtherRefs(branch), { mode: 0o777 });
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) {
    const from = path.join(source.commonDir, name);
    if (fs.existsSync(from)) writeWhole(path.join(gitDir, name), fs.readFileSync(from));
  }
}
