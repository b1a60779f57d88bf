// Makes the links and scripts of a seat that lead into one of the person's work trees lead into the seat.

import fs from 'node:fs';
import path from 'node:path';
import { statOrNothing, writeWhole } from '../base/files.js';
import { isWithin } from '../fence/sandbox/settings.js';
import { isDependency } from './dependencies.js';
import { makeWritable } from './pool.js';

export interface Relocation {
  /** The work tree that the copies come from, and the seat's root. */
  from: string;
  to: string;
  /** All the person's work trees. */
  origins: string[];
  /** The copies that stand for a link, each with the place that the link leads to. `aimLink` keeps this up to date. */
  followed: Record<string, string>;
}

/** The person's folders, innermost first, each with its counterpart in the seat. */
const listMoves = ({ to, origins, followed }: Relocation) =>
  [
    ...Object.entries(followed).map(([name, place]) => [place, path.join(to, name)] as const),
    ...origins.map((origin) => [origin, to] as const),
  ].sort(([a], [b]) => b.length - a.length);

const followLinks = (place: string) => (fs.existsSync(place) ? fs.realpathSync(place) : place);

/** The seat's counterpart of a place, also of one that is reached by way of another link, as after `npm link`. */
export function findInSeat(place: string, relocation: Relocation): string | undefined {
  const [old, now] = listMoves(relocation).find(([folder]) => isWithin(folder, place)) ?? [];
  if (old && now) return now + place.slice(old.length);
  return followLinks(place) === place ? undefined : findInSeat(followLinks(place), relocation);
}

/**
 * The text for the seat's copy of the link `source`. Undefined where the seat needs a copy of what lies behind the link: of
 * what only another work tree has, and of an ignored file or a folder of dependencies that is kept elsewhere.
 */
export function aimLink(
  name: string,
  source: string,
  relocation: Relocation,
  isOutermost: boolean,
): string | undefined {
  const { from, to, followed } = relocation;
  delete followed[name];
  const [text, link] = [fs.readlinkSync(source), path.join(to, name)];
  const led = path.resolve(path.dirname(source), text);
  const own = findInSeat(led, relocation);
  const needsCopy = own
    ? !isWithin(from, led) && (own === link || !statOrNothing(from + own.slice(to.length)))
    : isOutermost && (isDependency(from, name) || statOrNothing(followLinks(led))?.isFile());
  if (needsCopy && fs.existsSync(led)) {
    followed[name] = fs.realpathSync(led);
    return undefined;
  }
  return path.resolve(path.dirname(link), text) === (own ?? led) ? text : (own ?? led);
}

/** The scripts of a virtual environment or of pnpm, Python's editable installs, and what uv and pnpm compare before a run. */
export const NAMES_A_PATH = [
  ...['*/bin/*', '*/.bin/*', '*.pth', '*.egg-link', '*/_*editable*.py', '*/direct_url.json'],
  '*/.pnpm-workspace-state*.json',
];
const NAMING = new RegExp(`^(${NAMES_A_PATH.join('|').replaceAll('.', '\\.').replaceAll('*', '.*')})$`);

/** Replaces the person's folders in a copied file that is of a kind that names them. */
export function relocateText(file: string, relocation: Relocation): void {
  const stats = NAMING.test(file.slice(relocation.to.length)) ? fs.lstatSync(file) : undefined;
  if (!stats?.isFile() || stats.size > 1 << 20) return;
  const bytes = (text: string) => Buffer.from(text).toString('latin1');
  const moves = new Map(listMoves(relocation).map(([old, now]) => [bytes(old), bytes(now)]));
  const text = fs.readFileSync(file, 'latin1');
  const named = [...moves.keys()].filter((old) => text.includes(old));
  if (named.length === 0 || text.includes('\0')) return;
  // A sibling such as `project-lib` keeps its name.
  const pattern = new RegExp(`(${named.map((old) => old.replace(/\W/g, '\\$&')).join('|')})(?![\\w.-])`, 'g');
  const moved = text.replace(pattern, (old) => moves.get(old) ?? old);
  makeWritable(path.dirname(file));
  writeWhole(file, Buffer.from(moved, 'latin1'), { exactMode: stats.mode & 0o777 });
}
