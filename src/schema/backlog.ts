import MarkdownIt from 'markdown-it';
import { type Parsed, type Source, textOf } from '../base/messages.js';
import type { BacklogItem } from './backlog-item.js';

const BOX = /^\[\s*(?:(x)\s*)?\](?![(:])\s*((?:\*\*|`)?\[user\](?!\()(?:\*\*|`)?:?)?\s*(.*)/i;

/** Markdown sees no item in `-[ ]`, nor behind the dots, dashes and no-break spaces that word processors put in. */
const withPlainBullets = (text: string): string =>
  text.replace(/^([ \t\u00a0]*)([-*+–—•]|\d+[.)])([ \t\u00a0]*)(?=\[\s?x?\s?\])/gim, (_, margin, bullet, gap) =>
    `${margin}${bullet.replace(/[–—•]/, '-')}${gap || ' '}`.replaceAll('\u00a0', ' '),
  );

function dedent(lines: string[]): string {
  const margins = lines.filter((line) => line.trim()).map((line) => line.search(/\S/));
  const margin = margins.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return lines.map((line) => line.slice(margin).trimEnd()).join('\n');
}

let parsed = { text: '', tokens: [] as ReturnType<InstanceType<typeof MarkdownIt>['parse']> };

/** Parses the list with no box ticked, so that backlogs which differ only in their ticks are parsed once. */
function parseUnticked(saved: string): typeof parsed.tokens {
  const text = withPlainBullets(saved).replace(/^([ \t]*(?:[-*+]|\d+[.)])[ \t]+)\[x\](?!:)/gim, '$1[ ]');
  if (text !== parsed.text) parsed = { text, tokens: new MarkdownIt({ html: true }).disable('inline').parse(text, {}) };
  return parsed.tokens;
}

/** Every task of a Markdown list, nested ones included, and none from a code block or a comment. */
export function readBacklog(source: Source): Parsed<BacklogItem[]> {
  const text = textOf(source);
  if (text.value === undefined) return { problems: text.problems };
  const lines = text.value.split('\n');
  const tokens = parseUnticked(text.value);
  const items: BacklogItem[] = [];
  const nesting: (BacklogItem | undefined)[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'list_item_close') nesting.pop();
    if (token.type !== 'list_item_open') continue;
    const first = tokens[index + 2];
    const box = first?.type === 'inline' ? BOX.exec(first.content.split('\n', 1)[0] ?? '') : null;
    if (!box || !first?.map || !token.map) {
      nesting.push(nesting.at(-1));
      continue;
    }
    const line = first.map[0] + 1;
    const rest = lines.slice(line, token.map[1]);
    const further = rest.slice(0, rest.findLastIndex((each) => each.trim()) + 1);
    const item = {
      text: (box[3] ?? '').trim(),
      body: further.length ? dedent(further).replace(/^\n+/, '') : '',
      ticked: Boolean(box[1]) || /^[^[]*\[x\]/i.test(lines[line - 1] ?? ''),
      user: Boolean(box[2]),
      line,
      lastLine: line + further.length,
      parent: nesting.at(-1),
    };
    items.push(item);
    nesting.push(item);
  }
  return { value: items, problems: [] };
}

/** Ticks an item of the backlog as it is saved, BOM and line ends included, and writes `note` under it. */
export function tick(saved: string, item: BacklogItem, note?: string): string {
  const lines = saved.split(/(?<=\n|\r(?!\n))/);
  const first = lines[item.line - 1] ?? '';
  lines[item.line - 1] = first.replace(/\[\s*\]/, '[x]');
  if (note) {
    const eol = /\r\n?|\n/.exec(saved)?.[0] ?? '\n';
    const margin = first
      .slice(0, first.indexOf('['))
      .replace('\ufeff', '')
      .replace(/[^\t>]/g, ' ');
    const last = lines[item.lastLine - 1] ?? '';
    // A box in the note is escaped, or it would make an item of its own.
    const added = note
      .split(/\r?\n/)
      .map((line) => `${margin}> ${line.replace(/\[(?=\s*(?:x\s*)?\])/gi, '\\[')}`.trimEnd());
    lines[item.lastLine - 1] = `${last}${/[\r\n]$/.test(last) ? '' : eol}${added.join(eol)}${eol}`;
  }
  return lines.join('');
}
