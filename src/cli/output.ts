import { createColors } from 'picocolors';
import { mask } from '../base/mask.js';
import { plain } from '../base/text.js';

const wantsColor = ({ isTTY }: NodeJS.WriteStream) =>
  Boolean(isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

/** Colours for stdout and for stderr. Pass text through `plain` before colouring it. */
export const colors = createColors(wantsColor(process.stdout));
export const errorColors = createColors(wantsColor(process.stderr));

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`);
}

/** JSON escapes control characters below the space only, so the others that steer a terminal are escaped here. */
export function printJson(value: unknown, { compact = false } = {}): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const masked = (_key: string, each: unknown) => (typeof each === 'string' ? mask(each) : each);
  const json = JSON.stringify(value, masked, compact ? 0 : 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    escaped,
  );
  process.stdout.write(`${json}\n`);
}

/** Progress, on stderr. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${errorColors.yellow('disput: warning:')} ${plain(text)}\n`);
}
