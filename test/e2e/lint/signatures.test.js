import assert from 'node:assert/strict';
import { test } from 'uvu';
import { parse, stringify } from 'yaml';
import { verifyUsualSignature } from '../../../build/record/signature.js';
import { Place, writeTurn } from '../../support/repo.js';
import { Landing } from './landing.js';
import { fails, outcomes, passes } from './support.js';

const CONFIG = '.disput/config.yaml';
const ring = new Place();
for (const name of ['user', 'critic', 'newer']) ring.ok(`ssh-keygen -q -t ed25519 -N '' -f ${name}`);
ring.ok("ssh-keygen -q -t ecdsa -N '' -f ecdsa");
const publicKey = (name) => ring.read(`${name}.pub`).split(' ', 2).join(' ');

class Signed extends Landing {
  /** main gains keys for the user and the critic, in a commit after `keyless`. */
  constructor() {
    super({ open: false });
    this.keyless = this.head();
    this.ok('git config gpg.format ssh');
    this.giveKey('critic');
    this.ok('git branch -f main');
  }

  /** Signs the last commit anew, with a key of the ring. */
  sign(key) {
    if (key) this.ok(`git commit -q --amend --no-edit -S${ring.path(key)}`);
    return this.head();
  }

  giveKey(key, signer) {
    const config = parse(this.read(CONFIG));
    config.participants[1].key = publicKey(key);
    this.commit({ [CONFIG]: stringify({ ...config, user_keys: [publicKey('user')] }) });
    return this.sign(signer);
  }

  approveWith(key) {
    this.dispute({ [`src/${this.head()}.txt`]: 'new\n' });
    return this.sign(key);
  }

  landWith(key) {
    this.approveWith(key);
    this.ok('disput land');
  }
}

const rules = ({ problems }) => problems.map(({ rule }) => rule);

test('the report says which turns are proven, and which only declared', () => {
  const repo = new Signed();
  repo.approveWith('critic');
  const [{ proven, declared }] = passes(repo.gate()).disputes;
  assert.deepEqual(proven, [{ turn: 2, participant: 'critic' }]);
  assert.equal(declared.length, 2);
  assert.match(
    repo.ok('disput lint --range main..work'),
    /proven by a key: critic \(2\); only declared: user \(0\), coder \(1\)/,
  );
});

test("an unsigned turn, another's key and a signature moved onto other code are refused, in a record too", () => {
  const repo = new Signed();
  const signed = repo.approveWith('critic');
  assert.match(repo.ok('disput land'), /has keys, so `disput push` sends it whole/);
  assert.equal(repo.head(`refs/disput/records/${repo.name}`), signed);
  passes(repo.gate());
  const refused = () => {
    const forged = repo.head();
    fails(repo.gate(`main..${forged}`), ['signature', forged], 'require-done');
    repo.ok(`git update-ref refs/disput/records/${repo.name} HEAD`);
    fails(repo.gate(), ['signature', forged], 'require-done');
  };
  repo.ok(`git checkout -q ${signed} && git commit -q --amend --no-edit`);
  refused();
  repo.sign('user');
  refused();
  repo.ok(
    `git checkout -q ${signed}^ && echo evil > src/a.txt && git commit -qa --amend --no-edit && git cherry-pick ${signed}`,
  );
  const header = repo
    .ok(`git cat-file commit ${signed}`)
    .replace(/^tree .*\nparent .*/, `tree ${repo.head('HEAD^{tree}')}\nparent ${repo.head('HEAD^')}`);
  repo.write({ '../moved': `${header}\n` });
  repo.ok('git checkout -q $(git hash-object -t commit -w ~/moved)');
  refused();
});

test('a key that the range swaps in counts only if the user signed that change', () => {
  const repo = new Signed();
  for (const signer of [undefined, 'newer']) {
    repo.ok('git reset -q --hard main');
    const swap = repo.giveKey('newer', signer);
    const approval = repo.approveWith('newer');
    fails(repo.gate(), ['signature', swap], ['signature', approval], 'require-done');
    repo.ok('disput land');
    fails(repo.gate(), ['signature', swap], ['signature', approval], 'require-done');
  }
});

test('rotation voids no earlier record, and the old key approves nothing after it', () => {
  const repo = new Signed();
  repo.landWith('critic');
  repo.giveKey('newer', 'user');
  repo.landWith('newer');
  repo.approveWith('newer');
  assert.deepEqual(outcomes(passes(repo.gate())), ['approved', 'approved', 'approved']);
  repo.approveWith('critic');
  assert.deepEqual(rules(repo.gate()), ['signature', 'require-done']);
  repo.refusesToLand(1, /\[signature\]/);
});

test('forking from before the keys, or from before an approver, goes round nothing', () => {
  const repo = new Signed();
  repo.ok(`git reset -q --hard ${repo.keyless}`);
  repo.landWith();
  fails(repo.gate(), 'signature', 'require-done');
  repo.ok('git reset -q --hard main');
  repo.approveWith('critic');
  const config = parse(repo.read(CONFIG));
  config.participants.push({ name: 'sentry', role: 'auditor', agent: 'human', key: publicKey('newer') });
  repo.commitOn('main', { [CONFIG]: stringify(config) });
  assert.match(fails(repo.gate(), 'signature').problems[0].message, /signed approval of sentry/);
});

test('a rebase drops the signatures and the message points to land, whose record keeps them', () => {
  const repo = new Signed();
  const signed = repo.approveWith('critic');
  repo.commitOn('main', { 'src/main.txt': 'main\n' });
  repo.ok('git rebase -q main');
  assert.match(fails(repo.gate(), 'signature', 'require-done').problems[0].fix, /disput land/);
  repo.ok(`git reset -q --hard ${signed} && disput land && git rebase -q main`);
  assert.equal(passes(repo.gate()).disputes[0].proven.length, 1);
});

test('a review that the runner signed is proven after landing, though its author has no key', () => {
  const repo = new Signed();
  repo.script('', writeTurn(2, 'critic', { next: 'DONE', verdict: 'approve' }));
  repo.ok('echo two > src/a.txt && disput review && disput land', { DISPUT_KEY_CRITIC: ring.path('critic') });
  assert.deepEqual(passes(repo.gate()).disputes[0].proven, [{ turn: 2, participant: 'critic' }]);
});

test('a landed change of the config needs the signature of the user, and land says so', () => {
  const repo = new Signed();
  repo.write({ [CONFIG]: `${repo.read(CONFIG)}x-note: new\n` });
  repo.open();
  repo.sign('user');
  repo.approve();
  repo.sign('critic');
  assert.match(repo.ok('disput land'), /needs your signature/);
  fails(repo.gate(), 'signature');
  repo.sign('user');
  passes(repo.gate());
});

test('without ssh-keygen, only a valid Ed25519 signature for git is accepted; other keys still verify', async () => {
  const payload = Buffer.from('a commit\n');
  ring.write({ payload });
  const sign = (key, namespace = 'git') =>
    ring.exits(0, `ssh-keygen -q -Y sign -n ${namespace} -f ${key} < payload`).stdout;
  const armored = sign('critic');
  assert.equal((await verifyUsualSignature(armored, payload)).toString('base64'), publicKey('critic').split(' ')[1]);
  assert.equal(await verifyUsualSignature(armored, Buffer.from('a commit.\n')), undefined);
  for (const other of [sign('critic', 'file'), sign('ecdsa'), '']) {
    assert.equal(await verifyUsualSignature(other, payload), undefined);
  }
  const blob = Buffer.from(armored.replace(/-----.*-----/g, ''), 'base64');
  for (const index of blob.keys()) {
    const text = Buffer.from(blob.with(index, blob[index] ^ 1)).toString('base64');
    const flipped = `-----BEGIN SSH SIGNATURE-----\n${text}\n-----END SSH SIGNATURE-----\n`;
    assert.equal(await verifyUsualSignature(flipped, payload), undefined, `byte ${index}`);
  }
  const repo = new Signed();
  repo.giveKey('ecdsa', 'user');
  repo.approveWith('ecdsa');
  passes(repo.gate());
});

test.run();
