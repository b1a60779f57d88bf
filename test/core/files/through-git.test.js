// The readers' tolerance and their messages reach a person who commits or lints.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { Repo, turnText } from '../../support/repo.js';

const asOnWindows = (text) => `\ufeff${text.replaceAll('\n', ' \r\n')}`;

test('a dispute whose files all have a BOM, CRLF and trailing spaces is played to its end', () => {
  const r = new Repo({ open: false });
  const backlog = asOnWindows('# À faire\n\n1. [X] Fait\n2. [ ] [user] Quelle licence ?\n3. [ ] Corriger l’arrondi\n');
  r.write({ '.disput/config.yaml': asOnWindows(r.read('.disput/config.yaml')), '.disput/backlog.md': backlog });
  r.ok('disput start');
  const { dispute, decisions } = r.status();
  assert.match(decisions.join(), /Quelle licence \?/);
  r.folder = `.disput/turns/${dispute}`;
  r.write({ [r.file(1, 'coder')]: asOnWindows(turnText(1, 'coder', { next: 'Critic' })) });
  r.ok('git add -A && git commit -qm "Turn 1"');
  r.write({ [r.file(2, 'critic')]: asOnWindows(turnText(2, 'critic', { next: 'done', verdict: 'Approve' })) });
  r.ok('disput turn --finish && disput lint --range main..work --require-done');
  assert.equal(r.read('.disput/backlog.md'), backlog.replace('[ ] Corriger', '[x] Corriger'));
});

test('a bad turn is refused by the hook and by lint with its file, and stays on disk', () => {
  const r = new Repo();
  const clean = turnText(1, 'coder', { next: 'critic' });
  for (const [text, message] of [
    [clean.replace('next', 'x-a: b: c\nnext'), /invalid YAML.*\n.*0001-coder\.md:5,/],
    [clean.replace('next', 'x-a: &a [*a]\nnext'), /aliases expand.*\n.*0001-coder\.md:5,/],
    [clean + 'log\n'.repeat(300_000), /over the limit of 1 MB\n.*0001-coder\.md,/],
  ]) {
    r.write({ [r.file(1, 'coder')]: text });
    assert.match(r.refused('format', 'git add -A && git commit -qm "Turn 1"').stderr, message);
    assert.match(r.exits(1, 'disput lint').output, message);
    assert.equal(r.read(r.file(1, 'coder')), text);
  }
});

test('a bad config or backlog stops `lint` and `start` with its file and line', () => {
  const r = new Repo({ open: false });
  const config = r.read('.disput/config.yaml');
  for (const [name, content, message] of [
    ['config.yaml', config.replace('version: 1', 'version: 2'), /newer than this disput.*\n.*config\.yaml:1,/],
    ['config.yaml', `check: []\n${config}`, /config\.yaml:1, did you mean "checks"/],
    ['backlog.md', Buffer.from('# Backlog\n- [ ] Été\n', 'latin1'), /not UTF-8.*\n.*backlog\.md:2,/],
  ]) {
    r.write({ [`.disput/${name}`]: content });
    for (const command of ['disput lint', 'disput start']) assert.match(r.exits(1, command).output, message);
    r.discard();
  }
});

test.run();
