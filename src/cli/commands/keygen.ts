import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { Failure, shellQuote } from '../../base/messages.js';
import { CONFIG } from '../../base/paths.js';
import { keyFolder, keyVariable, resolveKeyFile } from '../../fence/env.js';
import { isWithin } from '../../fence/sandbox.js';
import { tryGit } from '../../git/repo.js';
import { command, note, print } from '../command.js';

/** The nearest folder above `file` that exists, with its links resolved. */
function existingFolder(file: string): string {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? fs.realpathSync(folder) : existingFolder(folder);
}

function assertOutsideRepository(file: string): void {
  const { code, stdout } = tryGit({ root: process.cwd() }, ['rev-parse', '--show-toplevel']);
  if (code !== 0 || !isWithin(stdout.replace(/\n$/, ''), existingFolder(file))) return;
  throw new Failure(
    `${file} is in the repository, where a commit could publish it`,
    'choose another place with --file',
  );
}

/** Gives the public key. */
function makeKey(name: string, file: string): string {
  const taken = [file, `${file}.pub`].find((each) => fs.lstatSync(each, { throwIfNoEntry: false }));
  if (taken) {
    const fix = `see its public key with \`ssh-keygen -y -f ${shellQuote(file)}\`, or make another with --file`;
    throw new Failure(`${taken} exists already, and a key is never overwritten`, fix);
  }
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const args = ['-q', '-t', 'ed25519', '-N', '', '-C', `disput:${name}`, '-f', file];
  // If the file has appeared meanwhile, ssh-keygen asks, and takes the end of its input for a no.
  const { error, status, stderr } = spawn.sync('ssh-keygen', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (error) throw new Failure(`ssh-keygen cannot run: ${error.message}`, 'install OpenSSH 8.2 or later');
  if (status !== 0) throw new Failure(`ssh-keygen could not write ${file}`, stderr.trim() || undefined);
  return fs.readFileSync(`${file}.pub`, 'utf8').split(' ', 2).join(' ');
}

export const keygenCommand = command(
  'keygen',
  "make the key that signs a participant's turns, and print its line for the config",
  'disput keygen vibe',
  'disput keygen user --file ~/.ssh/disput',
)
  .argument('<name>', 'a participant, or `user`')
  .option('--file <path>', 'where the private key goes (default: ~/.config/disput/keys/<name>)')
  .action((name: string, options: { file?: string }) => {
    if (!/^[a-z][a-z0-9-]*$/.test(name)) {
      throw new Failure(`"${name}" is not a participant's name`, 'a name has lower-case letters, digits and hyphens');
    }
    const file = resolveKeyFile(options.file ?? path.join(keyFolder(), name));
    assertOutsideRepository(file);
    const key = makeKey(name, file);
    const isUser = name === 'user';
    note(`The private key is in ${file}\nAdd this to ${isUser ? CONFIG : `${name}'s entry in ${CONFIG}`}:`);
    print(isUser ? `user_keys: ["${key}"]` : `key: "${key}"`);
    const [byGit, byRunner] = [
      `git config gpg.format ssh && git config user.signingKey ${shellQuote(file)} && git config commit.gpgSign true`,
      `export ${keyVariable(name)}=${shellQuote(file)}`,
    ];
    note(
      isUser
        ? `Have git sign your commits with it:\n  ${byGit}`
        : `Where the runner plays ${name}, set:\n  ${byRunner}`,
    );
  });
