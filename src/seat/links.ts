import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../fence/sandbox/settings.js';

function followLinks(place: string): string {
  try {
    return fs.realpathSync(place);
  } catch {
    return place;
  }
}

/**
 * Aims a link that was copied from the work tree `from` to the seat `to`. What led into `from` leads into the seat,
 * also by way of another link, as after `npm link`. Any other leads where it did.
 */
export function relocateLink(link: string, from: string, to: string): void {
  const folder = path.dirname(link);
  const target = fs.readlinkSync(link);
  const led = path.resolve(from, path.relative(to, folder), target);
  const inSeat = (place: string) => (isWithin(from, place) ? path.join(to, path.relative(from, place)) : undefined);
  const wanted = inSeat(led) ?? inSeat(followLinks(led)) ?? led;
  if (path.resolve(folder, target) === wanted) return;
  fs.chmodSync(folder, fs.statSync(folder).mode | 0o200);
  fs.unlinkSync(link);
  fs.symlinkSync(wanted, link);
}
