// `disput stats` over disputes of four turns, kept as folders and as landed records.
import assert from 'node:assert/strict';
import { CLI, pad } from '../test/support/repo.js';
import { closedDisputes, disputeCommits, repoWith } from './histories.js';
import { interleave, time } from './measure.js';

const DISPUTES = 1000;
const LAST_TURN = 4;
const LIMIT_MS = 5000;

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

const commit = (ref, { message, files }, from) =>
  [
    `commit ${ref}\ncommitter Tester <tester@example.com> 1700000000 +0000\n${data(message)}`,
    from ? `from ${from}\n` : '',
    ...Object.entries(files).map(([name, text]) => `M 644 inline ${name}\n${data(text)}`),
  ].join('');

export const withFolders = () => repoWith(closedDisputes(DISPUTES, LAST_TURN), false);

export function withRecords(count = DISPUTES) {
  const repo = repoWith([], false);
  const stream = Array.from({ length: count }, (_, index) => {
    const name = `20250101-task-${pad(index)}`;
    const tip = index ? 'refs/heads/work' : 'refs/heads/main^0';
    const turns = disputeCommits(name, LAST_TURN);
    const landed = { message: `Fix rounding\n\nDisput-Record: ${name}\n`, files: { 'src/a.txt': name } };
    return [
      ...turns.map((turn, number) => commit(`refs/disput/records/${name}`, turn, number === 0 && tip)),
      commit('refs/heads/work', landed, index === 0 && tip),
    ].join('');
  });
  repo.write({ '../stream': stream.join('') });
  repo.ok('git fast-import --quiet < ../stream && git reset -q --hard');
  return repo;
}

export function stats() {
  const summing = (repo) => {
    assert.equal(JSON.parse(repo.ok('disput stats --json')).disputes, DISPUTES);
    return () => time(repo, process.execPath, CLI, 'stats');
  };
  const ms = interleave(3, { folders: summing(withFolders()), records: summing(withRecords()) });
  return [
    ['`stats` over 1,000 disputes in folders', ms.folders, 'its limit', LIMIT_MS, 1],
    ['`stats` over 1,000 landed records', ms.records, 'its limit', LIMIT_MS, 1],
  ];
}
