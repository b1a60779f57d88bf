import fs from 'node:fs';
import { readText } from '../../base/files.js';
import { orNothing } from '../../base/messages.js';
import { depthIn } from '../mark.js';
import type { Handle } from '../types.js';
import { isLimit, limitRange, readStat } from './linux-mark.js';
import { findFamily, type Platform, type Search, type Tracker } from './types.js';

function track({ mark, group }: Search): Tracker {
  // Older processes are not looked into.
  const since = group === undefined ? 0 : readStat(group).started;
  // It gains those of the fences within, since a fence two deep takes one outside this fence's range.
  const limits = new Set([mark.limit]);
  const isOurs = (limit: number) => [...limits].map(limitRange).some(([from, to]) => limit >= from && limit < to);
  const read = (pid: number) => {
    // It may have ended after the listing.
    const stat = orNothing(() => readStat(pid));
    if (!stat || stat.ended || stat.started < since) return [];
    const depth = isOurs(stat.limit) ? 'own' : depthIn(readText(`/proc/${pid}/environ`), mark);
    if (depth === 'within' && isLimit(stat.limit)) limits.add(stat.limit);
    return [{ pid, ...stat, marked: depth !== undefined }];
  };
  return {
    list() {
      const all = fs.readdirSync('/proc').map(Number).filter(Boolean).flatMap(read);
      return findFamily(all, (each) => each.marked || each.group === group).map(({ pid }) => pid);
    },
  };
}

function defineSend({ limit }: Handle): string {
  const [from, to] = limitRange(limit).map((kib) => BigInt(kib) * 1024n);
  return `send() {
  signal=$1 none=1
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    set -- \${line##*) }
    [ "$1" != Z ] && [ "\${23}" -ge ${from} ] && [ "\${23}" -lt ${to} ] && kill -"$signal" "\${line%% *}" && none=0
  done
  return $none
}`;
}

function birth(pid: number): string | undefined {
  const stat = orNothing(() => readStat(pid));
  return stat && !stat.ended ? `${readText('/proc/sys/kernel/random/boot_id').trim()} ${stat.started}` : undefined;
}

export const linux: Platform = {
  birth,
  markSelf: ({ limit }) => `ulimit -S -m ${limit} 2>/dev/null`,
  isMarked: () => isLimit(readStat('self').limit),
  track,
  defineSend,
  // On a socket, which Node's pipes are, Linux fails `echo >/dev/stderr`.
  namedOutput: true,
  // That folder is systemd's own sign that it runs the machine.
  inhibitor: () =>
    fs.existsSync('/run/systemd/system')
      ? ['systemd-inhibit', '--what=idle:sleep', '--who=disput', '--why=A dispute is being played']
      : undefined,
  sandbox: {
    packages: { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep', bash: 'bash' },
    // Containers and AppArmor can forbid the namespaces, which only a try shows.
    probe: [
      ...['bwrap', '--unshare-user', '--unshare-pid', '--unshare-net'],
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '/bin/sh', '-c', ':'],
    ],
    // sandbox-runtime starts the command without waiting for its bridge to the proxy to listen, on port 3128.
    prelude: `tries=200
until grep -qs ':0C38 ' /proc/net/tcp /proc/net/tcp6 || [ $((tries -= 1)) = 0 ]; do sleep 0.01; done`,
  },
};
