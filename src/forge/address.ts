import { Failure } from '../base/errors.js';

const REQUEST_URL = /^https?:\/\/([^/]+)\/(.+?)\/(pull|(?:-\/)?merge_requests)\/(\d{1,9})(?:[/?#].*)?$/i;

/** The parts of a pull or merge request's URL. */
export function readRequestUrl(url: string) {
  const [, host, project, kind, number] = REQUEST_URL.exec(url.trim()) ?? [];
  if (!host || !project) return undefined;
  return { host, project, number: Number(number), program: kind === 'pull' ? 'gh' : 'glab' };
}

/** The number in what `--pr` was given. */
export function numberOfRequest(given: string): number {
  const number = readRequestUrl(given)?.number ?? Number(/^[#!]?(\d{1,9})$/.exec(given.trim())?.[1]);
  if (number > 0) return number;
  throw new Failure(`"${given}" is no pull or merge request`, 'give its number or its URL: --pr 12');
}
