import { parse, stringify } from 'yaml';
import { Repo } from '../../support/repo.js';

export const message = (repo, revision) => repo.ok(`git log -1 --format=%B ${revision}`);

/** Has git sign the person's commits with a new key, which is given. */
export function signAsPerson(repo) {
  repo.ok(`ssh-keygen -q -t ed25519 -N '' -C '' -f ~/person && git config --global gpg.format ssh`);
  repo.ok('git config --global user.signingKey ~/person && git config --global commit.gpgSign true');
  return repo.read('../person.pub').trim();
}

/** The name under which git itself verifies a commit, among the public keys given by name. */
export function signer(repo, revision, keys) {
  repo.write({
    '../signers': Object.entries(keys)
      .map(([name, key]) => `${name} ${key}\n`)
      .join(''),
  });
  return repo.ok(`git -c gpg.ssh.allowedSignersFile="$HOME/signers" log -1 --format=%GS ${revision}`);
}

/** An idle repository in which everyone has a key. `keys` has the public ones, and `keyEnv` names the private ones. */
export function keyedRepo(more) {
  const repo = Object.assign(new Repo({ open: false }), { keys: {}, keyEnv: {} });
  const config = { ...parse(repo.read('.disput/config.yaml')), ...parse(repo.ok('disput keygen user')), ...more };
  for (const player of config.participants) {
    Object.assign(player, parse(repo.ok(`disput keygen ${player.name} --file ~/keys/${player.name}`)));
    repo.keys[player.name] = player.key;
    repo.keyEnv[`DISPUT_KEY_${player.name.toUpperCase()}`] = repo.path(`../keys/${player.name}`);
  }
  repo.write({ '.disput/config.yaml': stringify(config) });
  repo.ok('git commit -qam "Add the keys"');
  return repo;
}
