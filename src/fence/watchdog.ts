import { shellQuote } from '../schema/text.js';
import { limitRange } from './mark.js';
import type { Mark } from './types.js';

/**
 * The sh script that marks itself and becomes the fenced program, "$@". First it forks a watchdog, whose id it writes
 * to descriptor 3. That descriptor reaches its end only if the caller dies, and the watchdog then ends what is marked,
 * removes the folders, and ends the process group, itself included. It is sh because a second Node would cost more
 * than all the rest of the fence, and forked twice so that the program has no child that it did not start.
 */
export function launcher({ limit }: Mark, folders: string[]): string {
  const [from, to] = limitRange(limit).map((kib) => BigInt(kib) * 1024n);
  return `send() {
  signal=$1 none=1
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    set -- \${line##*) }
    [ "$1" != Z ] && [ "\${23}" -ge ${from} ] && [ "\${23}" -lt ${to} ] && kill -"$signal" "\${line%% *}" && none=0
  done
  return $none
}
watch() {
  read -r line <&3
  send TERM
  kill -TERM 0
  for pause in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; send 0 || break; done
  for pass in 1 2 3 4 5 6 7 8 9 10; do send KILL || break; done
  command -p rm -rf ${folders.map(shellQuote).join(' ')}
  kill -KILL 0
}
(trap '' HUP INT TERM PIPE; watch & echo $! >&3) </dev/null >/dev/null 2>&1
${process.platform === 'linux' ? `ulimit -S -m ${limit} 2>/dev/null` : ''}
exec "$@" 3<&-`;
}
