// Commits that disput writes itself, and the keys that sign them.

import fs from 'node:fs';
import { EXIT, Failure, oneLine, shellQuote } from '../base/messages.js';
import { keyVariable, noteKeyFiles, resolveKeyFile, takeKeyVariables } from '../fence/env.js';
import { runTrusted } from '../fence/index.js';
import { AS_DISPUT, commitTreeArgs, type NewCommit } from '../git/commit.js';
import { type Commit, git, type Repo, readCommit, tryGit } from '../git/repo.js';
import { playsByHand } from '../protocol/roles.js';
import type { Config, Participant } from '../schema/types.js';

/** Long enough to touch a security key. */
const SIGNING_SECONDS = 60;
/** Nobody is there to type a passphrase. */
const NEVER_ASK = { SSH_ASKPASS_REQUIRE: 'never', SSH_ASKPASS: undefined, DISPLAY: undefined };

type Signer = Pick<Participant, 'name' | 'key'>;
type Caller = { repo: Repo; signal: AbortSignal };

/** The private key of a participant that has a `key`. */
function requireKeyFile({ name }: Signer): string {
  const variable = keyVariable(name);
  const value = takeKeyVariables().get(variable);
  const fix = `set ${variable} to the path of the private key, or leave ${name} to another machine with \`run --as\``;
  if (!value) throw new Failure(`${name} has a key in the config, but ${variable} is not set`, fix);
  const file = resolveKeyFile(value);
  if (fs.existsSync(file) && fs.statSync(file).isFile()) return file;
  // The value is not shown: it may be the key itself.
  throw new Failure(`${name} has a key in the config, but ${variable} does not name a file`, fix);
}

/** Whether an SSH signature names a public key. It does not verify the signature. */
function namesKey(signature: string, key: string): boolean {
  const bytes = (base64 = '') => Buffer.from(base64, 'base64');
  return bytes(signature.replace(/-----.*-----/g, '')).includes(bytes(key.split(' ')[1]));
}

/** Only a try shows whether a key can sign: a locked one can, if ssh-agent holds it. */
async function trySigning({ repo, signal }: Caller, { name, key = '' }: Signer): Promise<void> {
  const file = requireKeyFile({ name });
  const signature: string[] = [];
  const { code, missing, aborted, tail } = await runTrusted({
    place: repo,
    // Not git's namespace, so the signature is good for nothing else.
    command: ['ssh-keygen', '-Y', 'sign', '-n', 'disput-key-check', '-f', file],
    stdin: '',
    env: NEVER_ASK,
    seconds: SIGNING_SECONDS,
    signal,
    onLine: (line, stream) => stream === 'stdout' && signature.push(line),
  });
  const variable = keyVariable(name);
  if (aborted) throw new Failure('interrupted', undefined, EXIT.interrupted);
  if (missing) throw new Failure(`${name} cannot sign: ssh-keygen was not found`, 'install OpenSSH 8.2 or later');
  if (code !== 0 && /passphrase/i.test(tail)) {
    const fix = `unlock it with \`ssh-add ${shellQuote(file)}\`, or make one without a passphrase: disput keygen ${name}`;
    throw new Failure(`${name} cannot sign: the key in ${variable} is locked`, fix);
  }
  if (code !== 0) {
    const fix = /UNPROTECTED PRIVATE KEY/.test(tail)
      ? `others can read it; run: chmod 600 ${shellQuote(file)}`
      : tail.trim();
    throw new Failure(`${name} cannot sign with the key in ${variable}`, fix || 'ssh-keygen did not answer');
  }
  if (namesKey(signature.join('\n'), key)) return;
  const fix = `compare the config's \`key\` with: ssh-keygen -y -f ${shellQuote(file)}`;
  throw new Failure(`${name} cannot sign: the key in ${variable} is not the one that the config gives ${name}`, fix);
}

/** Throws if one of the participants that this run will play could not sign its turn. */
export async function checkKeys(run: Caller, { guardrails }: Config, players: Participant[]): Promise<void> {
  if (guardrails.sandbox) noteKeyFiles(run.repo);
  for (const player of players) if (player.key && !playsByHand(player)) await trySigning(run, player);
}

/** Writes a commit that no ref holds, signed by a participant's key or as git's config says that the person signs. */
export async function writeCommit(
  repo: Repo,
  { tree, parents, message }: NewCommit,
  signer?: Signer | 'person',
): Promise<Commit> {
  const args = commitTreeArgs(tree, parents);
  if (!signer) {
    const write = (...settings: string[]) => [...settings, '-c', 'i18n.commitEncoding=UTF-8', ...args];
    const { code, stdout } = tryGit(repo, write(), { input: message });
    return readCommit(repo, code === 0 ? stdout.trim() : git(repo, write(...AS_DISPUT), { input: message }));
  }
  // The person's own program, a password manager's for one, would not know a participant's file.
  const key =
    signer === 'person'
      ? []
      : ['gpg.format=ssh', 'gpg.ssh.program=ssh-keygen', `user.signingKey=${requireKeyFile(signer)}`];
  const printed: string[] = [];
  const { code, tail } = await runTrusted({
    place: repo,
    command: ['git', ...key.flatMap((setting) => ['-c', setting]), ...args, '--gpg-sign'],
    stdin: message,
    env: key.length ? NEVER_ASK : {},
    seconds: SIGNING_SECONDS,
    onLine: (line, stream) => stream === 'stdout' && printed.push(line),
  });
  if (code === 0 && printed[0]) return readCommit(repo, printed[0]);
  const why = oneLine(tail) || 'the signing program did not answer';
  if (signer !== 'person')
    throw new Failure(`${signer.name}'s turn could not be signed: ${why}`, 'mend that, then try again');
  const fix = 'unlock the key in its agent, mend user.signingKey, or turn signing off: git config commit.gpgSign false';
  throw new Failure(`git cannot sign: ${why}`, fix);
}
