import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../base/messages.js';

/**
 * `leads WORDS ARGS...`: do the arguments begin with the words? Nothing tells whether what follows an option is its
 * value, so both readings are followed: bit N of `states` says that N words can have been met. A word may have a
 * version, as a launcher's package does.
 * `has OPTION ARGS...`: is the option among the arguments?
 * `refuse RULE`: exits 126, "cannot execute", which a proof may not pass off as the fault that it shows.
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
      case $arg in "$word" | "$word"@* | "$word"==*) next=$((next | (states & bit) * 2)) ;; esac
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
refuse() {
  printf 'disput: refused: "%s" is denied by guardrails.deny_commands\\n' "$1" >&2
  echo '  if it must run, ask the user: next: USER' >&2
  exit 126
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

function refusal(rule: string[], args: string[]): string {
  const words = args.filter((word) => !isOption(word));
  const tests = [
    words.length ? `leads ${shellQuote(words.join(' '))} "$@"` : 'true',
    ...args.filter(isOption).map((option) => `has ${shellQuote(option)} "$@"`),
  ];
  return `if ${tests.join(' && ')}; then refuse ${shellQuote(rule.join(' '))}; fi`;
}

/** The subshells keep the shim's variables out of the program's environment. */
const shim = (folder: string, program: string, refusals: string[]) => `#!/bin/sh
${FUNCTIONS}
(
set -f
${refusals.join('\n')}
) || exit
exec "$(set -f; shims=${shellQuote(folder)}; behind ${shellQuote(program)})" "$@"
`;

/** These find a program without PATH, so they are refused in its place. */
const LAUNCHERS = [['npx'], ['bunx'], ['uvx'], ['npm', 'exec'], ['pnpm', 'exec'], ['pnpm', 'dlx'], ['yarn', 'dlx']];

/** Writes a shim for each denied program that is installed; one that is not must not seem to be. */
export function writeShims(folder: string, denied: string[], installed: (program: string) => boolean): void {
  const rules = denied.map((command) => command.trim().split(/\s+/));
  const programOf = ([first = '']: string[]) => path.basename(first);
  fs.mkdirSync(folder);
  for (const program of new Set(rules.length ? [...rules, ...LAUNCHERS].map(programOf) : [])) {
    if (!installed(program)) continue;
    const launchers = LAUNCHERS.filter((launcher) => launcher[0] === program);
    const refusals = rules.flatMap((rule) => [
      ...(programOf(rule) === program ? [refusal(rule, rule.slice(1))] : []),
      ...launchers.map((launcher) => refusal(rule, [...launcher.slice(1), ...rule])),
    ]);
    fs.writeFileSync(path.join(folder, program), shim(folder, program, refusals), { mode: 0o755 });
  }
}
