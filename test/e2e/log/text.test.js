import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { test } from 'uvu';
import { inert } from '../../../build/cli/log/words.js';
import { filledWith, markup } from '../../support/dialogues.js';

const TEXT = markup('https://example.test');
const repo = filledWith(TEXT);

const forge = new MarkdownIt({ html: true, linkify: true });
const tokensOf = (markdown) => forge.parse(markdown, {}).flatMap((token) => token.children ?? [token]);

/** A forge finds mentions and references in the rendered text, outside code; git's hosts also in the raw text. */
function assertInert(markdown) {
  for (const { type, content } of tokensOf(markdown)) {
    assert.doesNotMatch(type, /html|link|image/, markdown);
    if (type === 'text') assert.doesNotMatch(content, /@|#\d|gh-\d|www\.|[a-z]:\/\//i, markdown);
  }
  assert.doesNotMatch(markdown, /<[a-z/!]|(fixes|closes):? *(\S+\/\S+)?(?<!`\S*)(#|gh-)\d/i);
}

test('no form prints a control character or a direction override', () => {
  for (const form of ['', '--json', '--markdown', '--html', '--list', '--list --json']) {
    assert.doesNotMatch(repo.ok(`disput log ${form}`), /[^\P{Cc}\n\t]|\u202e/u, form);
  }
});

test("on a terminal, an agent's line cannot pass for a turn, and a proof shows its control characters", () => {
  const text = repo.ok('disput log');
  assert.doesNotMatch(text, /^\s*0009/m);
  assert.match(text, /│ \\u001b\[2J\\u001b\]0;title/);
});

test('JSON keeps the text as it was written', () => {
  assert.equal(JSON.parse(repo.ok('disput log --json')).objections[0].title, TEXT);
});

test('Markdown holds no HTML, image, link, mention or reference to an issue', () => {
  const markdown = repo.ok('disput log --markdown');
  assert.match(markdown, /`@everyone`/);
  assertInert(markdown);
});

test('any text reads in Markdown as it was written, and does nothing', () => {
  const pieces = [
    ...'`\\*_[]()<>!&;#@~|$:/.- a1é',
    'www.',
    'http://',
    'a.test',
    'GH-',
    'fixes ',
    'commat',
    '<b>',
    '``',
  ];
  const bare = (text) => text.replace(/[`\s]/g, '');
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 20, size: 'max' }), (parts) => {
    const markdown = `Note: ${inert(parts.join(''))} and ${inert(parts.toReversed().join(''))}`;
    assertInert(markdown);
    const shown = tokensOf(markdown).map(({ content }) => content);
    assert.equal(bare(shown.join('')), bare(`Note: ${parts.join('')} and ${parts.toReversed().join('')}`));
  });
  fc.assert(property, { seed: 5, numRuns: 5000 });
});

test('the page holds no tag of an agent', () => {
  assert.doesNotMatch(repo.ok('disput log --html'), /<(script|img|iframe|!--)|href="[^#]/);
});

test.run();
