// Moves a draft's proofs beside those of earlier turns, and mends the prose that names them.

import { testCopyOf } from '../protocol/ledger.js';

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

// Finds a place for a draft's proofs beside those of earlier turns. A script can name its neighbours in more ways than anybody
// can recognise, so files that may need each other keep their names, and move together.

interface Arrival {
  /** The text of each file that the draft adds, by its path from `proofs/`. */
  own: Record<string, string>;
  /** The entries of `proofs/` now. */
  taken: string[];
  /** The files that the turn names as a `proof`. */
  scripts: string[];
  /** The new id of each of its objections. */
  ids: Map<string, string>;
  turn: number;
}

const isAmong = (names: string[], name: string) => names.some((other) => other.toLowerCase() === name.toLowerCase());

export const renameFile = (file: string, names: Map<string, string>): string =>
  file.replace(/^[^/]+/, (first) => names.get(first) ?? first);

/** Why a file of the dispute's `proofs` folder would find other files after a move into a subfolder, if it would. */
export function findTieToPlace(text: string, folder: string, file: string): string | undefined {
  if (mayName(text, [folder])) return `this names ${folder}, though it may be moved`;
  // A test runs at its own path, wherever its copy lies.
  if (file.endsWith(testCopyOf(''))) return undefined;
  const climbs = text.match(/(?<![\w.])\.\.(\/\.\.)+/g) ?? [];
  const toRoot = climbs.find((climb) => climb.split('/').length === file.split('/').length - 1);
  return toRoot && `this finds the root by ${toRoot}, though it may be moved`;
}

/** Gives the new path of each entry that the draft adds to `proofs/`. */
export function placeProofs({ own, taken, scripts, ids, turn }: Arrival): Map<string, string> {
  const tests = scripts.map(testCopyOf);
  const entries = [...new Set(Object.keys(own).map((file) => file.split('/')[0] as string))];
  const helpers = entries.filter((name) => !scripts.includes(name) && !tests.includes(name));
  // A script with a namesake can find that by its own name, as in `${0%.sh}.txt`.
  const standsAlone = (name: string) =>
    !helpers.some((helper) => helper.startsWith(name.replace(/\.[^.]*$/, ''))) &&
    !Object.values(own).some((text) => mayName(text, [name]));
  const alone = scripts.filter((name) => entries.includes(name) && standsAlone(name));
  const staying = entries.filter((name) => !alone.some((script) => [script, testCopyOf(script)].includes(name)));
  if (staying.some((name) => isAmong(taken, name))) {
    let folder = `turn${turn}`;
    while (isAmong(taken, folder)) folder += '_';
    return new Map(entries.map((name) => [name, `${folder}/${name}`]));
  }
  const names = new Map(staying.map((name) => [name, name]));
  for (const name of alone) {
    let renamed = name.replace(
      /^(o)(\d+)/i,
      (whole, letter, number) => ids.get(`O${number}`)?.replace('O', letter) ?? whole,
    );
    while (isAmong([...taken, ...names.values()], renamed)) renamed = `turn${turn}-${renamed}`;
    names.set(name, renamed).set(testCopyOf(name), testCopyOf(renamed));
  }
  return names;
}
