import assert from 'node:assert/strict';
import { test } from 'uvu';
import { depthIn } from '../../build/fence/mark.js';
import { assertSupportedSystem } from '../../build/fence/platform/index.js';
import { parsePs } from '../../build/fence/platform/macos.js';
import { findFamily } from '../../build/fence/platform/types.js';

/** In the layout of ps(1) on macOS, which shows no environment for /bin/sh. */
const LISTING = `    1     0     1 Ss   Mon Jan  5 08:00:00 2026     /sbin/launchd
  501     1   501 S    Mon Jan  5 09:00:00 2026     /opt/bin/node a.js HOME=/Users/a DISPUT_FENCE=:0123456789abcdef
  502   501   502 S+   Mon Jan  5 09:00:01 2026     /bin/sh -c sleep 9
  503     1   502 R    Mon Jan  5 09:00:02 2026     sleep 9
  504   501   501 Z    Mon Jan  5 09:00:03 2026     <defunct>
  505     1   505 S    Mon Jan  5 09:00:04 2026     /opt/bin/node b.js DISPUT_FENCE=:fedcba9876543210
`;

test('a marked process leads to its unmarked children and their groups, and to nobody else', () => {
  const isMarked = ({ command }) => depthIn(command, { id: '0123456789abcdef' }) !== undefined;
  const found = findFamily(parsePs(LISTING), isMarked).map(({ pid, birth }) => `${pid} ${birth}`);
  assert.deepEqual(found, [
    '501 Mon Jan 5 09:00:00 2026',
    '502 Mon Jan 5 09:00:01 2026',
    '503 Mon Jan 5 09:00:02 2026',
  ]);
});

test('native Windows is told to use WSL', () => {
  const { platform } = process;
  assertSupportedSystem();
  Object.defineProperty(process, 'platform', { value: 'win32' });
  try {
    assert.throws(assertSupportedSystem, { exitCode: 2, fix: /WSL/ });
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
});

test.run();
