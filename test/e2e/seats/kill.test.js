import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'uvu';
import { platform } from '../../../build/fence/platform/index.js';
import { APPROVES } from '../panel/support.js';
import { project } from '../review/support.js';

test("after a kill, the next command removes a seat's .env, and its processes end before it is used again", async () => {
  const place = project();
  const hangs = 'if [ -e .env -a ! -e ~/pid ]; then echo $$ > ~/draft && mv ~/draft ~/pid && exec sleep 60; fi\n';
  place.write({ '.git/info/exclude': '.env\n', '.env': 'KEY=1\n', '../player.sh': hangs + APPROVES });
  const call = place.spawn('disput review');
  while (!place.has('../pid')) await sleep(50);
  const agent = Number(place.read('../pid'));
  const runner = Number(place.ok(`ps -o ppid= -p ${agent}`));
  // The runner's watchdog, which would end the agent, goes with it.
  process.kill(runner, 'SIGSTOP');
  const children = place.ok(`pgrep -P ${runner}`).split('\n').map(Number);
  for (const pid of [...children.filter((each) => each !== agent), runner]) process.kill(pid, 'SIGKILL');
  await once(call, 'exit');
  place.sh('disput status');
  assert.equal(place.ok('find ~/.cache -name .env'), '');
  assert.ok(platform.birth(agent));
  place.ok('disput review');
  assert.equal(platform.birth(agent), undefined);
  assert.equal(place.ok('disput uninstall >/dev/null && ls -A ~/.cache/disput/seats'), '');
});

test.run();
