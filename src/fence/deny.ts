import fs from 'node:fs';
import path from 'node:path';
import { plain, shellQuote } from '../schema/text.js';

/**
 * `leads WORDS ARGS...`: do the arguments begin with the words? Nothing tells whether what follows an option is its
 * value, so both readings are followed: bit N of `states` says that N words can have been met.
 * `has OPTION ARGS...`: is the option among the arguments?
 * `behind NAME`: the program that comes after the shims on PATH. It is looked up at each call, since a version
 * manager's own shim takes itself off PATH and calls the name again.
 */
const FUNCTIONS = `leads() {
  words=$1 states=1 value=0
  shift
  for arg; do
    case $arg in -*=* | +*) value=0; continue ;; -*) value=1; continue ;; esac
    next=$((states * value)) bit=1 value=0
    for word in $words; do
      [ "$arg" = "$word" ] && next=$((next | (states & bit) * 2))
      bit=$((bit * 2))
    done
    [ $((next & bit)) = 0 ] || return 0
    [ $next = 0 ] && return 1
    states=$next
  done
  return 1
}
has() {
  option=$1
  shift
  for arg; do case $arg in "$option" | "$option"=*) return 0 ;; esac; done
  return 1
}
behind() {
  folders=:$PATH: IFS=:
  folders=\${folders##*:"$shims":}
  for folder in \${folders#:}; do
    file=\${folder:-.}/$1
    [ -f "$file" ] && [ -x "$file" ] && ! [ "$file" -ef "$shims/$1" ] && printf %s "$file" && return
  done
  printf %s "/not-on-PATH/$1"
}`;

const isOption = (word: string) => word.startsWith('-');

function refusal(rule: string[]): string {
  const words = rule.slice(1).filter((word) => !isOption(word));
  const tests = [
    words.length ? `leads ${shellQuote(words.join(' '))} "$@"` : 'true',
    ...rule.filter(isOption).map((option) => `has ${shellQuote(option)} "$@"`),
  ];
  const message = plain(
    `disput: refused: "${rule.join(' ')}" is denied by guardrails.deny_commands\n  if it must run, ask the user: next: USER`,
  );
  // 126 is "cannot execute", which a proof may not pass off as the fault that it shows.
  return `if ${tests.join(' && ')}; then printf '%s\\n' ${shellQuote(message)} >&2; exit 126; fi`;
}

/** The subshells keep the shim's variables out of the program's environment. */
const shim = (folder: string, program: string, rules: string[][]) => `#!/bin/sh
${FUNCTIONS}
(
set -f
${rules.map(refusal).join('\n')}
) || exit
exec "$(set -f; shims=${shellQuote(folder)}; behind ${shellQuote(program)})" "$@"
`;

/** Writes a shim for each denied program that is installed; one that is not must not seem to be. */
export function writeShims(folder: string, denied: string[], installed: (program: string) => boolean): void {
  const byProgram = new Map<string, string[][]>();
  for (const command of denied) {
    const rule = command.trim().split(/\s+/);
    const program = path.basename(rule[0] ?? '');
    byProgram.set(program, [...(byProgram.get(program) ?? []), rule]);
  }
  fs.mkdirSync(folder);
  for (const [program, rules] of byProgram) {
    if (installed(program)) fs.writeFileSync(path.join(folder, program), shim(folder, program, rules), { mode: 0o755 });
  }
}
