// Verifies git's SSH signatures. Git itself is not asked: the verifier's own config would choose the program, the
// allowed signers and the revoked keys, and so the verdict.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { Failure } from '../base/errors.js';
import { withTempFolder } from '../base/files.js';
import { memo } from '../base/memo.js';
import { readObject } from '../git/batch.js';
import type { Repo } from '../git/repo.js';
import type { Signature } from '../protocol/rules/signature.js';
import { verifyUsualSignature } from './ssh-signature.js';

interface SignedCommit {
  /** The signature, from its BEGIN line to its END line. */
  armored: string;
  /** What was signed: the commit without that header. */
  payload: Buffer;
}

/** gitformat-signature(5): the signature is a header, named after the repository's hash, whose further lines start with a space. */
function splitSignature(id: string, bytes: Buffer): SignedCommit | undefined {
  const text = bytes.toString('latin1');
  const name = id.length === 64 ? 'gpgsig-sha256' : 'gpgsig';
  const headers = text.slice(0, text.indexOf('\n\n') + 1);
  const found = new RegExp(`(?<=\\n)${name} (-----BEGIN SSH SIGNATURE-----\\n(?: [^\\n]*\\n)*)`).exec(headers);
  if (!found?.[1]) return undefined;
  const payload = Buffer.concat([bytes.subarray(0, found.index), bytes.subarray(found.index + found[0].length)]);
  return { armored: found[1].replaceAll('\n ', '\n'), payload };
}

/** The fingerprint of the key that made the signature, if it is valid. */
function verifyWithSshKeygen({ armored, payload }: SignedCommit): string | undefined {
  const { error, status, stdout } = withTempFolder((folder) => {
    const file = path.join(folder, 'commit.sig');
    fs.writeFileSync(file, armored, 'latin1');
    return spawn.sync('ssh-keygen', ['-Y', 'check-novalidate', '-n', 'git', '-s', file], { input: payload });
  });
  const fix = 'install OpenSSH 8.2 or later: the config has keys, and signatures must be verified';
  if (error && !stdout) throw new Failure(`ssh-keygen cannot run: ${error.message}`, fix);
  return status === 0 ? /^Good "git" signature with \S+ key (SHA256:\S+)$/m.exec(`${stdout}`)?.[1] : undefined;
}

/** As ssh-keygen prints it, for a key as the config has it. */
function fingerprint(key: string): string {
  const blob = Buffer.from(key.split(' ')[1] ?? '', 'base64');
  return `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=+$/, '')}`;
}

const signers = memo<string | undefined>(4096);

/** Whether one of `keys` validly signed a commit. */
export async function checkSignature(repo: Repo, commit: string, keys: string[]): Promise<Signature> {
  const object = await readObject(repo, commit);
  const signed = object && splitSignature(object.id, object.bytes);
  if (!signed) return 'none';
  const signer = await signers(object.id, async () => {
    const key = await verifyUsualSignature(signed.armored, signed.payload);
    return key ? fingerprint(`ssh-ed25519 ${key.toString('base64')}`) : verifyWithSshKeygen(signed);
  });
  if (!signer) return 'invalid';
  return keys.map(fingerprint).includes(signer) ? 'trusted' : 'other-key';
}
