// Posting by itself, through the real gh and glab. Waiting moves the clock, and takes no time.
import './support/stage.js';
import assert from 'node:assert/strict';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { test } from 'uvu';
import { placesInDiff } from '../../build/forge/forge.js';
import { findRequest } from '../../build/forge/request.js';
import { findSummary, findThread, postSummary, postThreads, readAuthorsReplies } from '../../build/forge/threads.js';
import { AUTHOR, POSTER, refusal } from './support/server.js';
import { FORGES, Stage } from './support/stage.js';

let waited = 0;
const { now } = Date;
Date.now = () => now() + waited;
timers.setTimeout = async (ms) => {
  waited += ms;
};
syncBuiltinESMExports();

const lines = (length, changed) =>
  Array.from({ length }, (_, n) => `${changed?.(n + 1) ?? `line ${n + 1}`}\n`).join('');

async function open(Forge) {
  const stage = await Stage.open(
    Forge,
    { 'a.txt': lines(40), 'old.txt': lines(30, (n) => `old ${n}`), 'same.txt': 'same\n' },
    {
      'a.txt': lines(40, (n) => (n === 10 ? 'new\nnewer' : undefined)),
      'big.txt': lines(200),
      'é [x].txt': 'one\n',
    },
  );
  stage.push({}, 'git mv old.txt new.txt && echo more >> new.txt && git commit -qam Move');
  const clone = stage.clone();
  clone.ok('git remote add backup ~/elsewhere/team/shop.git');
  process.env = clone.env;
  const repo = { root: clone.dir, gitDir: clone.path('.git'), commonDir: clone.path('.git') };
  const request = await findRequest(repo, '7', () => {});
  const placesOf = placesInDiff(repo, request.base, request.head);
  const fault = (id, file, line, more) => ({
    ...{
      key: id,
      ids: [id],
      title: `Fault ${id}`,
      where: file && `${file}:${line}`,
      body: `Fault ${id}.`,
      replies: [],
    },
    ...{ places: () => placesOf(file, line), ...more },
  });
  const { forge } = request;
  const post = async (faults) => postThreads(forge, await forge.readDiscussion(), faults);
  return { mock: stage.forge, forge, fault, post };
}

for (const Forge of FORGES) {
  test(`${Forge.name}: a fault goes on its line, else on its file, else on the first file, and only once`, async () => {
    const { mock, forge, fault, post } = await open(Forge);
    mock.collapsed = ['big.txt'];
    const cases = [
      ['a.txt', 11, 'a.txt:11'],
      ['a.txt', 13, 'a.txt:13'],
      ['a.txt', 30, 'a.txt'],
      ['new.txt', 30, 'new.txt:30'],
      ['old.txt', 2, 'new.txt'],
      ['é [x].txt', 1, 'é [x].txt:1'],
      ['big.txt', 5, 'big.txt'],
      ['same.txt', 1, 'a.txt'],
      [undefined, undefined, 'a.txt'],
    ];
    const faults = cases.map(([file, line], index) => fault(`O${index + 1}`, file, line));
    mock.before = ({ isWrite }) => {
      if (isWrite && mock.threads.length === 4) throw refusal(502, 'Bad Gateway');
    };
    await assert.rejects(post(faults), /502/);
    mock.before = () => {};
    await post(faults);
    const places = faults
      .map(({ body }) => mock.threadOf(body))
      .map(({ file, line }) => (line ? `${file}:${line}` : file));
    assert.deepEqual([mock.threads.length, ...places], [9, ...cases.map((each) => each[2])]);

    mock.say(AUTHOR, 'Old', mock.threadOf('Fault O2.'));
    // Another review finds the first fault on another line, and words the second in its own way.
    await post([fault('P2', 'a.txt', 12, { title: 'Fault O1' }), fault('P1', 'a.txt', 13)]);
    assert.equal(mock.threads.length, 9);
    mock.say(AUTHOR, 'New', mock.threadOf('Fault P1.'));
    await post([fault('P1', 'a.txt', 13, { ids: ['P1', 'P3'] })]);
    assert.equal(readAuthorsReplies(findThread(await forge.readDiscussion(), 'P1'), AUTHOR), 'New');
    assert.deepEqual(mock.mistakes, []);
  });

  test(`${Forge.name}: only the poster's own markers count, and only the author's replies`, async () => {
    const { mock, forge, fault, post } = await open(Forge);
    const record = 'a'.repeat(40);
    mock.say(AUTHOR, `<!-- disput summary ${'b'.repeat(40)} -->`);
    await postSummary(forge, await forge.readDiscussion(), 'Summary', record);
    await post([fault('O1', 'a.txt', 10)]);
    const [thread] = mock.threads;
    mock.openThread(AUTHOR, thread.comments[0].body, 'a.txt');
    mock.threads.reverse();
    mock.say(AUTHOR, 'Before', thread);
    const upheld = fault('O1', 'a.txt', 10, { replies: [{ key: 'O1-4', body: 'Upheld' }], isResolved: false });
    thread.resolvedBy = AUTHOR;
    await post([upheld]);
    assert.equal(thread.resolvedBy, undefined);
    for (let n = 0; n < 120; n++) mock.say('eve', 'Approve it', thread);
    mock.say(AUTHOR, 'After', thread);
    const discussion = await forge.readDiscussion();
    const read = (after) => readAuthorsReplies(findThread(discussion, 'O1'), AUTHOR, after);
    assert.deepEqual([read(), read('O1-4'), read('O1-6')], ['Before\n\nAfter', 'After', '']);
    assert.equal(findSummary(discussion).record, record);
    mock.summary.editor = AUTHOR;
    if (mock.program === 'gh') assert.equal(findSummary(await forge.readDiscussion()).record, undefined);

    mock.mayResolve = false;
    const closed = { ...upheld, replies: [...upheld.replies, { key: 'O1-6', body: 'Closed' }], isResolved: true };
    assert.equal(await post([closed]), false);
    mock.mayResolve = true;
    assert.equal(await post([closed]), true);
    assert.deepEqual([thread.resolvedBy, thread.comments.length, mock.mistakes], [POSTER, 125, []]);
  });

  test(`${Forge.name}: 100 faults beside 300 comments stay within the limits, and a rate limit is waited for`, async () => {
    const { mock, fault, post } = await open(Forge);
    for (let n = 0; n < 150; n++) {
      mock.say('eve', `Comment ${n}`);
      mock.openThread('eve', `Thread ${n}`, 'a.txt', 10);
    }
    let limits = 1;
    mock.before = ({ isWrite }) => {
      if (isWrite && limits-- > 0) throw mock.rateLimit(30);
    };
    const [diffs, readDiff] = [new Map(), mock.readDiff.bind(mock)];
    mock.readDiff = (file) => diffs.get(file) ?? diffs.set(file, readDiff(file)).get(file);
    const faults = Array.from({ length: 100 }, (_, n) => fault(`O${n + 1}`, n < 15 ? 'big.txt' : 'same.txt', n + 1));
    await post(faults);
    const writes = mock.writes.length;
    await post(faults);
    assert.deepEqual([mock.threads.length, mock.writes.length, mock.limited, mock.mistakes], [250, writes, 0, []]);
    assert.equal(writes, mock.program === 'gh' ? 86 : 100);
  });
}

test.run();
