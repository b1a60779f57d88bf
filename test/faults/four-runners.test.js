import assert from 'node:assert/strict';
import { test } from 'uvu';
import { anyDispute, background, rescued } from '../e2e/runner/support.js';
import { Repo } from '../support/repo.js';

const ROUNDS = 2;

test('four runners in four worktrees, beside a person who commits and runs git gc, raise no false alarm', async () => {
  const repo = new Repo({ open: false, config: { checks: ['true'] } });
  anyDispute(repo, "sleep 0.3; trap '[ $DISPUT_ROLE = reviewer ] || disput turn --finish' EXIT");
  repo.write({
    '../person.sh': `n=0
until [ -e ~/enough ]; do
  n=$((n + 1))
  echo $n > mine.txt && git add mine.txt && git commit -qm "Mine $n" && git tag "v$n" && git branch -f aside || echo "failed at $n"
  git gc -q 2> /dev/null
done
echo "$n commits"`,
  });
  const person = background(repo, 'sh ../person.sh');
  const runner = async (name) => {
    const results = [await background(repo, `disput run --worktree "${name}"`).ended];
    for (let round = 1; round < ROUNDS; round++) {
      results.push(await background(repo.at(`../project.disput/${name}`), `disput run "${name} ${round}"`).ended);
    }
    return results;
  };
  const results = await Promise.all(['north', 'east', 'south', 'west'].map(runner)).finally(() =>
    repo.write({ '../enough': '' }),
  );
  const { output: persons } = await person.ended;
  for (const { code, output } of results.flat()) assert.equal(code, 0, output);
  assert.doesNotMatch(persons, /disput/);
  assert.ok(Number(repo.ok('git rev-list --count main..work')) >= 2, persons);
  assert.deepEqual(rescued(repo), []);
  repo.ok('git fsck --no-dangling');
});

test.run();
