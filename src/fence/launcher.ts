import { shellQuote } from '../schema/text.js';
import { limitRange } from './mark.js';
import { DEFAULT_PATH } from './program.js';
import type { Mark } from './types.js';

/**
 * Forks the watchdog, and writes its id to descriptor 3. That descriptor reaches its end only if the caller dies, and
 * the watchdog then ends what is marked, removes the folders, and ends the process group, itself included. It is sh
 * because a second Node would cost more than all the rest of the fence.
 */
function watchdog({ limit }: Mark, folders: string[]): string {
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
(trap '' HUP INT TERM PIPE; watch & echo $! >&3) </dev/null >/dev/null 2>&1`;
}

/**
 * Node's pipes are sockets, on which Linux fails `echo >/dev/stderr`: the program gets real ones where the file system
 * has them. The relays end by themselves, after the last writer.
 */
function realPipes(scratch: string): string {
  const [out, err] = ['stdout', 'stderr'].map((name) => shellQuote(`${scratch}/${name}`));
  return `if command -p mkfifo ${out} ${err} 2>/dev/null; then
  (trap '' HUP INT TERM; PATH=${DEFAULT_PATH}:$PATH; cat <${out} 2>&- & cat <${err} >&2 &) 3<&-
  exec >${out} 2>${err}
fi`;
}

/**
 * The sh script that marks itself and becomes the fenced program, "$@". Its helpers are forked twice, so that the
 * program has no child that it did not start.
 */
export const launcher = (mark: Mark, input: string, folders: [string, ...string[]]): string =>
  [
    watchdog(mark, folders),
    ...(process.platform === 'linux' ? [`ulimit -S -m ${mark.limit} 2>/dev/null`, realPipes(folders[0])] : []),
    `exec "$@" <${shellQuote(input)} 3<&-`,
  ].join('\n');
