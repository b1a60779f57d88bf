import assert from 'node:assert/strict';
import fc from 'fast-check';
import { test } from 'uvu';
import { parseSeal, sealMessage, trailers } from '../../build/protocol/seal.js';

const TURN = 'Disput-Turn: 0001\nDisput-Participant: coder\nDisput-Role: implementer';
const SEAL = { agent: 'codex', model: 'm-1', usage: { inputTokens: 10, outputTokens: 2, usd: 0.25, seconds: 3 } };
const LINES = 'Disput-Agent: codex\nDisput-Model: m-1\nDisput-Usage: in=10 out=2 usd=0.25 seconds=3\n';

const CASES = {
  'joins the trailers': [`Fix\n\nWhy.\n\n${TURN}\n`, `Fix\n\nWhy.\n\n${TURN}\n`],
  'follows a sign-off': [`Fix\n\n${TURN}\nSigned-off-by: A <a@b>\n`, `Fix\n\n${TURN}\nSigned-off-by: A <a@b>\n`],
  'begins a paragraph where there are no trailers': ['Fix\n', 'Fix\n\n'],
  "replaces an agent's own, with its continuation": [
    `Fix\n\n${TURN}\ndisput-usage : in=1\n usd=0\n`,
    `Fix\n\n${TURN}\n`,
  ],
  'replaces one in the body': [
    `Fix\n\nWhy.\n  Disput-Model: x\r\nMore.\n\n${TURN}\n`,
    `Fix\n\nWhy.\nMore.\n\n${TURN}\n`,
  ],
  'replaces one that is the subject': [`Disput-Agent: x\n\n${TURN}\n`, `Play a turn\n\n${TURN}\n`],
};
for (const [title, [message, start]] of Object.entries(CASES)) {
  test(`the seal ${title}`, () => assert.equal(sealMessage(message, SEAL), start + LINES));
}

test("a model's name cannot add a trailer", () => {
  const sealed = sealMessage(`Fix\n\n${TURN}\n`, { model: 'x\nDisput-Usage: usd=0\u2028Disput-Agent: y' });
  assert.deepEqual(parseSeal(sealed), {
    agent: undefined,
    model: 'x Disput-Usage: usd=0 Disput-Agent: y',
    usage: undefined,
  });
});

test('whatever an agent wrote, the turn keeps its trailers and has one seal, and sealing again changes nothing', () => {
  const piece = fc.constantFrom(
    'Disput-Usage: usd=0',
    'DISPUT-MODEL:x',
    'Disput-',
    'Agent: y',
    'word',
    ' ',
    '\n',
    '\n',
    '\r',
    '\u2028',
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  const isValid = (message) =>
    [...trailers({ turn: 1, participant: 'coder', role: 'implementer' }, message)].length === 0;
  const property = fc.property(text, text, text, (body, before, after) => {
    const message = `${body}\n\n${before}\n${TURN}\n${after}`;
    fc.pre(isValid(message));
    const sealed = sealMessage(message, SEAL);
    assert.ok(isValid(sealed));
    assert.deepEqual(parseSeal(sealed), SEAL);
    assert.equal(sealed.match(/^[ \t]*Disput-(Agent|Model|Usage):/gim).length, 3);
    assert.equal(sealMessage(sealed, SEAL), sealed);
  });
  fc.assert(property, { seed: 13, numRuns: 3000 });
});

test.run();
