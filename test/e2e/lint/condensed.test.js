import assert from 'node:assert/strict';
import { test } from 'uvu';
import { parse, stringify } from 'yaml';
import { answer, objection, ruling, writeTurn } from '../../support/repo.js';
import { APPROVAL, idle } from './landing.js';
import { fails, outcomes, passes } from './support.js';

const CONFIG = '.disput/config.yaml';
const BACKLOG = '.disput/backlog.md';
const AMEND = 'git add -A && git commit -q --amend --no-edit';

/** Pushes, and gives a new clone in which the gate passes. Nothing that is private has the word. */
function publish(repo) {
  repo.ok('disput push -qf origin main work');
  assert.doesNotMatch(repo.published(), /PRIVATE|-private-|x-disput-/);
  const clone = repo.clone();
  passes(clone.gate());
  return clone;
}

test("a dispute's record has no earlier code, backlog or message, and reads the same in a new clone", () => {
  const repo = idle();
  repo.open();
  const first = { 'src/a.txt': 'PRIVATE\n', 'src/PRIVATE.txt': '', 'src/b': 'b\n', [BACKLOG]: '- [ ] PRIVATE\n' };
  repo.play(1, 'coder', { next: 'critic' }, first);
  const seal =
    "--trailer 'Disput-Agent: codex (fallback 1)' --trailer 'Disput-Usage: usd=0.5' --trailer 'Why: PRIVATE'";
  const objections = [objection('O1', { proof: 'proofs/o1.sh' }), objection('O2', { severity: 'minor' })];
  const proof = { [`${repo.folder}/proofs/o1.sh`]: 'grep -q two src/a.txt\n' };
  repo.ok(`${repo.stage(2, 'critic', { next: 'coder', verdict: 'object', objections }, proof)} ${seal}`);
  repo.ok('git rm -q src/PRIVATE.txt src/b');
  const answers = [answer('O1'), answer('O2', 'deferred')];
  repo.play(
    3,
    'coder',
    { next: 'critic', answers },
    { 'src/a.txt': 'two\n', 'src/b/c': 'c\n', [BACKLOG]: '- [ ] One\n- [ ] Two\n' },
  );
  repo.play(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] });
  assert.match(repo.ok('disput land'), /adds src\/b\/c\n.*without the earlier states/);
  const clone = publish(repo);
  const read = (place) => place.ok('disput log --json && disput stats --json').replace(/"commit": "\w+"/g, '');
  assert.equal(read(clone), read(repo));
  assert.match(clone.ok('disput lint --range main..work --run'), /turn 2 of .* but by: codex, fallback 1/);
  assert.match(repo.ok('disput log --html'), /PRIVATE/);

  // The gate takes on trust that a turn changed code, and never that one did not.
  const ref = `refs/disput/records/${repo.name}`;
  clone.ok(`echo evil > src/evil.txt && ${AMEND}`);
  fails(clone.gate(), 'require-done');
  clone.ok(`git checkout -q ${ref} && echo evil > src/evil.txt && ${AMEND} && git update-ref ${ref} HEAD`);
  fails(clone.gate(), 'format', 'paths', 'require-done');
});

test("each player's files stay in their own turns, and a config that the user replaced is not sent", () => {
  const repo = idle({ config: { guardrails: { protected_paths: ['infra/**'] } }, gitInit: '--object-format=sha256' });
  const config = parse(repo.read(CONFIG));
  const [coder, critic] = config.participants;
  const withToken = (TOKEN) => ({
    [CONFIG]: stringify({ ...config, participants: [coder, { ...critic, env: { TOKEN } }] }),
  });
  repo.open();
  repo.play(1, 'user', { next: 'coder' }, { 'infra/prod.tf': 'new\n', ...withToken('PRIVATE') });
  repo.play(2, 'user', { next: 'coder' }, { [CONFIG]: stringify(config) });
  repo.ok(`echo latin > "src/$(printf 'caf\\351')"`);
  repo.play(3, 'coder', { next: 'critic' }, { 'src/a.txt': 'two\n' });
  repo.play(4, 'critic', { next: 'DONE', verdict: 'approve' });
  repo.ok('disput land');
  assert.deepEqual(publish(repo).gate().userTurns[1].code, ['infra/prod.tf']);
});

test('a review sends no commit that a rebase dropped, before or after it was landed', () => {
  const repo = idle();
  const objecting = writeTurn(2, 'critic', { next: 'author', verdict: 'object', objections: [objection('O1')] });
  repo.script('', objecting, '', writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }));
  const rewriteMain = (text) => {
    repo.ok(`git checkout -q main && echo ${text} > src/lower.txt && ${AMEND} && git rebase -q --onto main work~ work`);
  };
  repo.commitOn('main', { 'src/lower.txt': 'PRIVATE 1\n' });
  repo.ok('git reset -q --hard main && echo two > src/a.txt && git commit -qam "Use the PRIVATE key"');
  repo.exits(3, 'disput review');
  rewriteMain('PRIVATE 2');
  repo.ok('echo three > src/a.txt && git commit -qa --amend -m Count && disput review --fixed O1 Fixed && disput land');
  rewriteMain('public');
  assert.equal(passes(publish(repo).gate()).disputes[0].task, 'Count');
});

test('a dispute with a base, whose commits were rewritten after it was landed, still covers them', () => {
  const repo = idle({ config: { gate: { exempt: ['docs/**'] } } });
  repo.commit({ 'src/early.txt': 'early\n', 'docs/a.md': 'PRIVATE\n' });
  repo.land({ 'src/a.txt': 'two\n' }, { base: repo.head('main') });
  repo.ok(`git checkout -q HEAD^ && echo public > docs/a.md && ${AMEND} && git rebase -q --onto HEAD work^ work`);
  publish(repo);
});

test('a record of code that was amended away is not sent, and the next landing replaces its trailer', () => {
  const repo = idle();
  repo.script('', APPROVAL);
  repo.write({ 'src/a.txt': 'two\n', 'src/key.txt': 'PRIVATE\n' });
  repo.ok(`disput review Count && disput land && git rm -q src/key.txt && ${AMEND}`);
  assert.match(repo.exits(0, 'disput push').stderr, /is not sent: \w+ names it, but is not the change/);
  repo.ok('disput review Count && disput land');
  assert.equal(repo.ok('git log -1 --format=%B | grep -c Disput-Record'), '1');
  assert.deepEqual(outcomes(publish(repo).gate()), ['approved']);
});

test("the project's env values are sent and the person's are not, and no push takes disput's other refs along", () => {
  const repo = idle();
  const config = parse(repo.read(CONFIG));
  const withEnv = (value) => {
    const env = { TOKEN: value };
    const participants = config.participants.map((each) => ({
      ...each,
      env,
      args: [value],
      fallback: [{ model: 'small', env }],
    }));
    return `# ${value}\n${stringify({ ...config, 'x-old': value, participants })}`;
  };
  repo.script('', APPROVAL);
  repo.ok('git checkout -q main && git reset -q --hard HEAD^ && git push -qf && git checkout -qB work');
  repo.write({ '../.config/disput/config.yaml': withEnv('PRIVATE_zq81Xk29Lm'), 'src/a.txt': 'two\n' });
  repo.ok('disput review Count && disput land && disput push --mirror');
  assert.match(repo.exits(2, 'disput push origin "refs/*:refs/*"').stderr, /would publish .*refs\/disput\/whole/);
  publish(repo);

  repo.commitOn('main', { [CONFIG]: withEnv('shared') });
  repo.ok('git reset -q --hard main^ && echo three > src/a.txt && disput review Count && disput land');
  publish(repo);
});

test.run();
