// Finds a draft's ids and the names of its proofs in text, and tells them from what only looks the same.

const escaped = (text: string) => text.replace(/[^\w]/g, '\\$&');

/** Matches any of these names whole, unless `notAfter` stands before it. */
const wholeNames = (names: string[], notAfter: string) =>
  new RegExp(`(?<!${notAfter})(?:${names.map(escaped).join('|') || '(?!)'})(?![\\w-]|\\.\\w)`, 'g');

const substitute = (text: string, names: Map<string, string>, notAfter: string) =>
  text.replace(wholeNames([...names.keys()], notAfter), (name) => names.get(name) ?? name);

/** Whether a script may mean a file of one of these names, in whichever folder. */
export const mayName = (script: string, names: string[]): boolean => wholeNames(names, '[\\w.-]').test(script);

/** Markdown's code spans and fenced blocks. */
const CODE = /(`{3,}|~{3,})[\s\S]*?\1|(?<!`)(`{1,2})(?!`)(?:(?!\n\s*\n)[\s\S])*?(?<!`)\2(?!`)/g;

/** In code or in a path, O1 is a cell, an option or a file. */
export function renameIds(prose: string, ids: Map<string, string>): string {
  const inCode = [...prose.matchAll(CODE)].map(({ index, 0: code }) => [index, index + code.length] as const);
  return prose.replace(wholeNames([...ids.keys()], '[\\w$-]|(?<!\\bO\\d+)/'), (id, at: number) =>
    inCode.some(([start, end]) => start <= at && at < end) ? id : (ids.get(id) ?? id),
  );
}

/** `names` has the new path of each entry of `proofs/`. A path into any other folder is the project's, and stays. */
export function renameProofPaths(prose: string, names: Map<string, string>): string {
  const paths = new Map([...names].map(([was, now]) => [`proofs/${was}`, `proofs/${now}`]));
  // A file that only moves keeps its name, and a name without a dot may be a common word.
  const renamed = [...names].filter(([was, now]) => was.includes('.') && !now.includes('/'));
  return substitute(prose, new Map([...paths, ...renamed]), '[\\w.-]|(?<!\\.disput/turns/[^/\\s]+)/');
}
