import { git } from './run.js';

/** Every file that git reads its config from, and every folder of hooks that one names, overridden or not. */
export function configSources(root: string): { files: string[]; hookFolders: string[] } {
  const listing = git({ root }, ['config', '--list', '--show-origin', '-z']);
  const entries = [...listing.matchAll(/([^\0]*)\0([^\0]*)\0/g)];
  const values = (column: 1 | 2, prefix: string) => [
    ...new Set(entries.flatMap(({ [column]: text }) => (text?.startsWith(prefix) ? [text.slice(prefix.length)] : []))),
  ];
  return { files: values(1, 'file:'), hookFolders: values(2, 'core.hookspath\n') };
}
