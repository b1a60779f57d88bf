import './support/stage.js';
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVES, draft } from '../e2e/panel/support.js';
import { AS_AGENT } from '../support/repo.js';
import { GitHub } from './support/github.js';
import { GitLab } from './support/gitlab.js';
import { AUTHOR, refusal } from './support/server.js';
import { OBJECTS, openShop, rules } from './support/shop.js';
import { FORGES } from './support/stage.js';

const REVIEW = 'disput review --no-sandbox --pr';
const POST = `${REVIEW} 7 --post`;

for (const Forge of FORGES) {
  test(`${Forge.name}: bad input gets a clear message, and nothing is posted`, async () => {
    const stage = await openShop(Forge, { 2: OBJECTS });
    const { forge } = stage;
    const clone = stage.clone();
    const fails = async (command, message, env) => assert.match((await clone.call(2, command, env)).stderr, message);
    const logins = (token) => ({ GH_TOKEN: token, GITLAB_TOKEN: token });
    await fails('disput review --post', /--post needs a pull or merge request/);
    await fails(`${REVIEW} seven --post`, /"seven" is no pull or merge request/);
    await fails(`${REVIEW} 8 --post`, /request 8 cannot be read: .*(Could not resolve|404)/);
    await fails(`${REVIEW} ${forge.url.replace('shop', 'other')} --post`, /is not of this clone/);
    await fails(POST, new RegExp(`cannot be read: .*\n.*${forge.program} auth status`), logins(undefined));
    await fails(POST, /cannot be read: .*401/, logins('expired'));
    stage.ok(`mv ~/bin/${forge.program} ~/away`);
    await fails(POST, new RegExp(`${forge.program}: it is not installed`));
    stage.ok(`mv ~/away ~/bin/${forge.program}`);
    assert.match((await clone.call(1, 'disput review --pr 7 --post', AS_AGENT)).stderr, /\[user-only\]/);
    forge.state = 'merged';
    await fails(POST, /7 is merged/);
    forge.state = 'open';
    assert.deepEqual(stage.starts(), []);

    forge.before = () => {
      if (stage.starts().length === 0) return;
      forge.before = () => {};
      stage.push({ 'round.txt': 'other\nslow\n' }, 'git commit -q --amend -m Again');
    };
    await fails(POST, /moved from \w+ to \w+ during the review, so nothing is posted/);

    const { stdout } = await clone.call(3, `${REVIEW} 7 --format markdown`);
    assert.match(stdout, /^## Review by disput: 3 faults open\n[\s\S]* {4}grep -q "up and down" round.txt\n/);
    assert.match((await clone.call(1, `${REVIEW} 7 --proof O1`)).stdout, /^other\n/);
    assert.deepEqual([forge.writes, forge.git('for-each-ref', 'refs/disput')], [[], '']);
    assert.equal(clone.ok('git status --porcelain && git branch --show-current'), 'main');
  });
}

test('a review goes on from a fresh clone after a failure half-way, a rebase, and a force-push that drops its code', async () => {
  const stage = await openShop(GitHub, { 2: OBJECTS, 4: rules('approve', { O1: 'closed', O2: 'closed' }) });
  const { forge } = stage;
  forge.before = ({ isWrite }) => {
    if (isWrite && forge.threads.length) throw refusal(502, 'Bad Gateway');
  };
  assert.match((await stage.clone().call(2, POST)).stderr, /Bad Gateway/);
  forge.before = () => {};
  await stage.clone().call(3, POST);
  assert.deepEqual([forge.threads.length, forge.comments.length, stage.starts()], [3, 1, [2]]);

  stage.ok('git switch -q main && echo more >> README && git commit -qam More && git push -q && git switch -q work');
  stage.push({ 'round.txt': 'up and down\nslow\n' }, 'git commit -q --amend -m Again && git rebase -q main');
  forge.git('gc', '--quiet', '--prune=now');
  for (const title of ['Too slow', 'manual']) forge.say(AUTHOR, 'No.', forge.threadOf(title));
  forge.mayResolve = false;
  assert.match((await stage.clone().call(0, POST)).stderr, /does not let this login resolve/);
  assert.match(forge.summary.body, /disput: approved[\s\S]*covers 1 file: round.txt\n/);
  await stage.clone().call(0, POST);
  assert.deepEqual([forge.threads.length, stage.starts()], [3, [2, 4]]);
});

test('turns count only at the commit that the summary names, and a refused push repeats no comment', async () => {
  const stage = await openShop(GitLab, { 2: OBJECTS });
  const { forge } = stage;
  const hook = '../team/shop.git/hooks/pre-receive';
  stage.write({ [hook]: '#!/bin/sh\necho "no such refs here"; exit 1\n' });
  for (const _ of [1, 2])
    assert.match((await stage.clone().call(3, POST)).stderr, /turns could not be pushed[\s\S]*no such refs here/);
  assert.deepEqual([forge.threads.map(({ comments }) => comments.length), forge.comments.length], [[1, 1, 1], 1]);

  stage.ok(`rm ${hook}`);
  await stage.clone().call(3, POST);
  const named = forge.summary;
  // The author posts an approval of their own making, and its turns replace those at the ref.
  forge.comments = [];
  stage.write({ '../player.sh': APPROVES });
  await stage.clone().call(0, POST);
  forge.comments = [{ ...forge.summary, author: AUTHOR }, named];
  await stage.clone().call(3, POST);

  stage.ok(
    'git switch -q main && echo "limits: { turns: 9 }" >> .disput/config.yaml && git commit -qam Limit && git push -q',
  );
  assert.match((await stage.clone().call(0, POST)).stderr, /cannot go on here: it was played under another config/);
});

test('a failing check and a question are posted, and the decision goes on', async () => {
  const stage = await openShop(GitHub, {
    2: draft({ next: 'USER', question: 'Which way, @eve?' }),
    4: APPROVES,
    5: APPROVES,
  });
  const { forge } = stage;
  stage.push({ broken: '' });
  await stage.clone().call(3, POST);
  assert.match(forge.summary.body, /no approver was started[\s\S]* {4}.*test ! -e broken/);
  stage.push({}, 'git rm -q broken && git commit -qm Mend');
  await stage.clone().call(3, POST);
  assert.match(forge.summary.body, /decide this:\n\n> Which way, `@eve`\?/);
  const clone = stage.clone();
  await clone.call(3, `${REVIEW} 7`);
  await clone.call(0, 'disput decide --pr 7 -- Up');
  await clone.call(0, POST);
  assert.match(forge.summary.body, /disput: approved/);
});

test.run();
