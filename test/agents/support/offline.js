// Imported first, this runs the test file again in a network namespace that has only loopback.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import os from 'node:os';

if (!process.env.DISPUT_TEST_OFFLINE) {
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
  const command = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, ...process.argv.slice(1)];
  const { status, error } = spawnSync('unshare', [...namespaces, ...command], {
    stdio: 'inherit',
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin`, DISPUT_TEST_OFFLINE: '1' },
  });
  if (error) throw error;
  process.exit(status ?? 1);
}
assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo']);
