import assert from 'node:assert/strict';
import MarkdownIt from 'markdown-it';
import { test } from 'uvu';
import { fitComment, reviewAsMarkdown } from '../../../build/cli/review/markdown.js';

const HOSTILE =
  '@eve see #12 <img src=x> [a](http://x.test)\n/close\n- item\n\n    @eve\n```\n/merge\r/approve\n```\n```';

const resultWith = (objection) => ({
  scope: { base: 'b'.repeat(40), commits: 1, files: ['a'], added: 1, removed: 0, leftOut: [] },
  warnings: [HOSTILE],
  question: HOSTILE,
  problems: [],
  unanswered: [],
  outputs: { O1: HOSTILE },
  report: {
    outcome: 'open',
    objections: [
      { id: 'O1', fault: 'O1', severity: 'blocking', by: 'critic', state: 'open', thread: [], ...objection },
    ],
  },
});

function assertInert(markdown) {
  assert.doesNotMatch(markdown, /^\/|\r/m);
  const html = new MarkdownIt({ html: true, linkify: true }).render(markdown);
  assert.doesNotMatch(html.replace(/<code>[^<]*<\/code>/g, ''), /@|#\d|<img|<a /);
  return html;
}

test("an agent's text mentions nobody and runs no quick action, and its proof and test are shown whole", () => {
  const texts = { title: HOSTILE, detail: HOSTILE, where: HOSTILE, test: HOSTILE, testScript: '\tassert(@x)\n' };
  const thread = [{ turn: 4, participant: 'critic', says: 'upheld', note: HOSTILE }];
  const result = resultWith({
    ...texts,
    thread,
    evidence: 'regression',
    proof: { file: 'proofs/o1.sh', script: HOSTILE, helpers: [{ file: 'proofs/@eve.py', script: HOSTILE }] },
  });
  const html = assertInert(reviewAsMarkdown(result));
  assert.match(html, /Evidence, regression[\s\S]*<pre><code>\tassert\(@x\)\n<\/code>[\s\S]*<pre><code>@eve see #12/);
  assert.match(html, /It needs <code>@eve.py<\/code> beside it.*DISPUT_PROOFS[\s\S]*<pre><code>@eve see #12/);
  assertInert(reviewAsMarkdown(result, 'a'.repeat(40)));
});

test('an overlong comment is cut, says so, and stays text', () => {
  for (const objection of [{ detail: '@eve is here\n'.repeat(9000) }, { proof: { script: '@eve\n'.repeat(20_000) } }]) {
    const whole = reviewAsMarkdown(resultWith(objection));
    assert.ok(whole.length > 65_536 && fitComment(whole).length < 65_000);
    assert.match(assertInert(fitComment(whole)), /<em>This comment is too long, and is cut here.<\/em><\/p>\n$/);
  }
});

test.run();
