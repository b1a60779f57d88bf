import { clip, count } from '../../../base/text.js';
import type { Diff, FileDiff } from '../../../git/diff.js';
import { visible } from '../words.js';
import { type Html, html } from './html.js';

const FILE_LINES = 500;
const DIFF_LINES = 3000;
const LINE_LENGTH = 400;
/** A longer patch starts folded. */
const OPEN_LINES = 40;

const KINDS: Record<string, string> = { '+': 'add', '-': 'del', '@': 'hunk', '\\': 'hunk' };

const lineHtml = (line: string) =>
  html`<span class="${KINDS[line[0] ?? '']}">${visible(clip(line, LINE_LENGTH))}</span>`;

function fileHtml({ path, from, status, modes, patch }: FileDiff, room: number, folded: boolean): Html {
  const mode = status !== 'added' && status !== 'removed' && modes[0] !== modes[1] && `mode ${modes.join(' → ')}`;
  const notes = [status !== 'modified' && status, mode, typeof patch === 'string' && patch].filter(Boolean);
  const name = html`<code>${from && `${visible(from)} → `}${visible(path)}</code> <small>${notes.join(', ')}</small>`;
  if (typeof patch === 'string' || patch.length === 0) return html`<div class="file"><p>${name}</p></div>`;
  const those = (sign: string) => patch.filter((line) => line.startsWith(sign)).length;
  const left = patch.length - room;
  return html`<details class="file"${!folded && patch.length <= OPEN_LINES && ' open'}>
<summary>${name} <span class="figures"><ins>+${those('+')}</ins> <del>−${those('-')}</del></span></summary>
<pre class="patch" tabindex="0"><code>${patch.slice(0, room).map(lineHtml)}</code></pre>
${left > 0 && html`<p class="aside">${count(left, 'more line')} not shown</p>`}</details>`;
}

export function diffHtml({ files, more }: Diff): Html {
  let room = DIFF_LINES;
  const shown = files.map((file) => {
    const lines = typeof file.patch === 'string' ? 0 : Math.min(file.patch.length, FILE_LINES, room);
    room -= lines;
    return fileHtml(file, lines, files.length > 5);
  });
  return html`${shown}${more > 0 && html`<p class="aside">${count(more, 'more file')} not shown</p>`}`;
}
