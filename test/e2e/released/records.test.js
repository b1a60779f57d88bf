// Reviews and records as the first release that had them wrote them.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objection, ruling, writeTurn } from '../../support/repo.js';
import { idle } from '../lint/landing.js';
import { outcomes, passes } from '../lint/support.js';
import { buildLandingRelease, putOnPath, upgrade } from './support.js';

const OLD = buildLandingRelease();

function project() {
  const repo = idle();
  putOnPath(repo, OLD);
  const objecting = writeTurn(2, 'critic', { next: 'author', verdict: 'object', objections: [objection('O1')] });
  repo.script('', objecting, '', writeTurn(4, 'critic', { next: 'DONE', verdict: 'approve', rulings: [ruling('O1')] }));
  return repo;
}

const begin = (repo, file, first) => repo.exits(3, `echo ${first} > src/${file} && disput review "Write ${file}"`);
const finish = (repo, file) => repo.ok(`echo good > src/${file} && disput review --fixed O1 Fixed && disput land`);

test('a record that was sent stays, one that was not is condensed, and an open review goes on', () => {
  const repo = project();
  begin(repo, 'sent', 'bad');
  finish(repo, 'sent');
  repo.ok('disput push && git branch -f main');
  const sent = repo.ok('git for-each-ref refs/disput');
  begin(repo, 'landed', 'PRIVATE');
  finish(repo, 'landed');
  repo.ok('git branch -f main');
  begin(repo, 'open', 'PRIVATE');
  upgrade(repo);
  finish(repo, 'open');
  assert.deepEqual(outcomes(passes(repo.gate('origin/main..work'))), ['approved', 'approved', 'approved']);
  repo.ok('disput push');
  assert.doesNotMatch(repo.published(), /PRIVATE/);
  assert.match(repo.ok('disput log --html write-landed'), /PRIVATE/);
  const clone = repo.clone();
  for (const place of [repo, clone]) assert.ok(place.ok('git for-each-ref refs/disput').includes(sent));
  assert.deepEqual(outcomes(passes(clone.gate())), ['approved', 'approved', 'approved']);
  assert.equal(JSON.parse(clone.ok('disput stats --json')).disputes, 3);
  assert.equal(clone.ok('disput log --list').match(/approved/g).length, 3);
});

test("the record of a review under the person's own config is sent without its env values", () => {
  const repo = project();
  const config = repo
    .read('.disput/config.yaml')
    .replaceAll('    command:', '    env: { TOKEN: PRIVATE }\n    command:');
  assert.match(config, /PRIVATE/);
  repo.write({ '../.config/disput/config.yaml': config });
  repo.ok('git checkout -q main && git reset -q --hard HEAD^ && git push -qf && git checkout -qB work');
  begin(repo, 'new', 'bad');
  finish(repo, 'new');
  upgrade(repo);
  repo.ok('disput push');
  assert.doesNotMatch(repo.published(), /PRIVATE/);
  passes(repo.clone().gate());
});

test.run();
