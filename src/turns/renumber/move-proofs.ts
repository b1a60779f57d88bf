// Finds a place for a draft's proofs beside those of earlier turns. A script can name its neighbours in more ways than anybody
// can recognise, so files that may need each other keep their names, and move together.
import { testCopyOf } from '../../protocol/ledger.js';
import { mayName } from './mentions.js';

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

/** Mends the two paths that a move into a subfolder breaks: from the root to `folder`, and from the file up to the root. */
export function followMove(text: string, folder: string, file: string, moved: string): string {
  // A test runs at its own path, wherever its copy lies.
  if (!moved.endsWith(`/${file}`) || file.endsWith(testCopyOf('')) || text.includes('\0')) return text;
  const depth = `${folder}/${file}`.split('/').length - 1;
  return text
    .replaceAll(folder, `${folder}/${moved.split('/')[0]}`)
    .replace(/(?<![\w.])\.\.(\/\.\.)+/g, (climb) => (climb.split('/').length === depth ? `../${climb}` : climb));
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
