import { clip } from '../../base/text.js';
import { line } from './words.js';

/**
 * What a forge makes a link, a mention or a closed issue of, with no markup at all. Backslashes do not stop it.
 * The bounds keep a very long word from costing its square.
 */
const LIVE = [
  /(?:(?:[a-z]{1,100}:)?\/\/|www\.)(?:[\w./?=&%+~@#-]*[\w/])?/,
  /[\w.+-]{0,100}@(?:[\w./-]*\w)?/,
  /(?:[\w.-]{1,100}\/[\w.-]{1,100})?[#!]\d+/,
  /gh-\d+/,
].map(({ source }) => source);
const LIVE_PARTS = new RegExp(`(${LIVE.join('|')})`, 'i');

/** A description often becomes a commit message, where a code span protects nothing. */
const LIVE_AS_RAW_TEXT = /[#!]\d|gh-\d|:\/\/|<[^\s\d=]|\]\(|(?:^|\s)@/i;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '`': '&grave;' };
const escaped = (text: string) => text.replace(/[&<>`\\*_[\]~|$#]/g, (each) => ENTITIES[each] ?? `\\${each}`);

const prose = (text: string) =>
  text
    .split(LIVE_PARTS)
    .map((part, index) => (index % 2 ? `\`${part}\`` : escaped(part)))
    .join('');

/** One line of Markdown that shows `text` and does nothing else. It must follow other words, never begin a block. */
export const inert = (text: string, length = 600): string =>
  clip(line(text), length)
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 && !LIVE_AS_RAW_TEXT.test(part) ? part : prose(part)))
    .join('')
    .replaceAll('``', '` `');
