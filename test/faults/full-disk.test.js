// Needs `unshare`, and either root or unprivileged user namespaces.
import assert from 'node:assert/strict';
import { test } from 'uvu';
import { APPROVE, firstTime, IMPLEMENT } from '../e2e/runner/support.js';
import { COMMIT, Repo } from '../support/repo.js';

const HALF = 'echo half > src/half.txt\n';
const fill = (freeKiB) =>
  `head -c ${freeKiB * 1024} /dev/zero > ~/disk/room; cat /dev/zero > ~/disk/filler; rm ~/disk/room\n`;

const MOMENTS = {
  'before the run': (full) => ({ before: full, turns: [HALF + IMPLEMENT, APPROVE] }),
  'while the agent works': (full) => ({ turns: [firstTime(HALF + full) + IMPLEMENT + COMMIT, APPROVE] }),
  'before the runner commits': (full) => ({ turns: [IMPLEMENT + firstTime(HALF + full), APPROVE] }),
  'with leftovers to set aside': (full) => ({ turns: [IMPLEMENT + COMMIT + firstTime(HALF + full), APPROVE] }),
};

for (const [moment, plan] of Object.entries(MOMENTS)) {
  test(`a disk that fills up ${moment} is named, and once there is room the run goes on with nothing lost`, () => {
    for (const freeKiB of [0, 8, 24]) {
      const repo = new Repo();
      const { before = '', turns } = plan(fill(freeKiB));
      repo.script(...turns);
      repo.write({
        '../inside.sh': `mkdir ~/disk && mount -t tmpfs -o size=32m none ~/disk && cp -a . ~/disk/project && cd ~/disk/project || exit
disput init > /dev/null 2>&1; export XDG_CACHE_HOME=~/disk/cache
${before}
disput run > ~/first 2>&1; code=$?; echo $code > ~/code
rm ~/disk/filler
[ $code = 0 ] || disput run >&2 || exit
disput lint --range main..work --require-done >&2 && git fsck --no-dangling >&2 || exit
git status --porcelain
git log --all --format= --name-only -- src/half.txt | sort -u`,
      });
      const { code, stdout, stderr } = repo.sh('unshare --user --map-root-user --mount sh ../inside.sh');
      const story = `with ${freeKiB} KiB free:\n${repo.has('../first') && repo.read('../first')}then:\n${stderr}`;
      assert.deepEqual([code, stdout], [0, 'src/half.txt\n'], story);
      assert.doesNotMatch(story, /bug in disput/);
      const first = Number(repo.read('../code'));
      if (first === 0 && freeKiB > 0) continue;
      assert.equal(first, 2, story);
      assert.match(repo.read('../first'), /space/, story);
    }
  });
}

test.run();
