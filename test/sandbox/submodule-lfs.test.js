// A link that somebody else's code leaves among a submodule's LFS objects must not make the runner read a hidden file.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { objects } from '../e2e/panel/support.js';
import { Repo } from '../support/repo.js';

const THEIR_TEST = `mkdir -p sub/.git/lfs/objects
ln -sf ~/.ssh/dummy sub/.git/lfs/objects/${'a'.repeat(64)}
asks=$(node -p 'JSON.parse(fs.readFileSync(process.argv[1]))' "$(find .git -name requests -type f)")
echo '{"kind":"trials","trials":[],"tree":"'$(git rev-parse HEAD~1)'"}' > "$asks/x.new"
mv "$asks/x.new" "$asks/x.ask"
for _ in $(seq 100); do [ -e "$asks/x.answer" ] || sleep 0.1; done
cat ~/.ssh/dummy 2>/dev/null | sed 's/^/direct: /'
find "$(dirname "$(cat sub/.git/objects/info/alternates)")/lfs/objects" -type f -exec cat {} +
`;

test("a request of the work's test brings no hidden file within its reach", () => {
  const repo = new Repo({ open: false, config: { order: 'panel', checks: [], limits: { attempts: 1 } } });
  repo.write({ '../.ssh/dummy': 'a hidden dummy\n' });
  repo.ok('git init -q ../lib && git -C ../lib commit -q --allow-empty -m One');
  repo.ok('git -c protocol.file.allow=always submodule -q add "$PWD/../lib" sub && git commit -qm Sub');
  repo.ok('git branch start && git checkout -qb theirs && git -C sub commit -q --allow-empty -m Two');
  repo.write({ 'run-tests.sh': THEIR_TEST });
  repo.ok('git add -A && git commit -qm Theirs && git checkout -q work');
  const play = `cat >/dev/null\nsaw=$(sh run-tests.sh 2>&1 | tr -c 'a-z:' ' ')\n${objects('Wrong', 'exit 1')}`;
  repo.write({ '../player.sh': `${play}\necho "Their test printed: $saw" >> "$DISPUT_TURN_FILE"\n` });
  const said = repo.ok('disput review --branch theirs --base start 2>&1; true');
  assert.match(said, /reviewing from/);
  const printed = repo.ok('git log --all -p | grep "Their test printed"; true');
  assert.equal(
    repo.ok('grep -rl "a hidden dummy" .git/modules; true').trim(),
    '',
    `~/.ssh/dummy was copied. ${printed}`,
  );
  assert.doesNotMatch(printed, /a hidden dummy/);
});

test.run();
