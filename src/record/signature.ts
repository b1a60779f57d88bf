// Verifies git's SSH signatures. Git itself is not asked: the verifier's own config would choose the program, the
// allowed signers and the revoked keys, and so the verdict.

import { createHash, verify } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import { memo } from '../base/async.js';
import { withTempFolder } from '../base/files.js';
import { Failure } from '../base/messages.js';
import { readObject } from '../git/batch.js';
import type { Repo } from '../git/repo.js';
import type { Signature } from '../protocol/rules/signature.js';

// Starting ssh-keygen takes ten times as long as judging a turn. So the usual signature, by an Ed25519 key, is only
// unpacked here, and Node verifies it. The layout is OpenSSH's PROTOCOL.sshsig.

/** SSH's `string`s: each is its length in four bytes, then its bytes. */
const pack = (...fields: (string | Buffer)[]): Buffer =>
  Buffer.concat(
    fields.flatMap((field) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(field.length);
      return [length, Buffer.from(field)];
    }),
  );

const TYPE = 'ssh-ed25519';
/** The namespace, a reserved field and the hash, as git and ssh-keygen choose them. */
const CONTEXT = pack('git', '', 'sha512');
const KEY_AT = 33;

/**
 * The public key, as SSH encodes it, that made a valid signature of exactly the usual form. Undefined for any other,
 * valid or not: those are for ssh-keygen to judge.
 */
export async function verifyUsualSignature(armored: string, payload: Buffer): Promise<Buffer | undefined> {
  const text = /^-----BEGIN SSH SIGNATURE-----\n([A-Za-z0-9+/=\n]+)-----END SSH SIGNATURE-----\n$/.exec(armored)?.[1];
  const blob = Buffer.from(text ?? '', 'base64');
  const [key, signature] = [blob.subarray(KEY_AT, KEY_AT + 32), blob.subarray(-64)];
  const publicKey = pack(TYPE, key);
  const usual = Buffer.concat([Buffer.from('SSHSIG\0\0\0\x01'), pack(publicKey), CONTEXT, pack(pack(TYPE, signature))]);
  if (usual.toString('base64') !== text?.replaceAll('\n', '')) return undefined;
  const signed = Buffer.concat([Buffer.from('SSHSIG'), CONTEXT, pack(createHash('sha512').update(payload).digest())]);
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: key.toString('base64url') };
  const isValid = await new Promise((resolve) =>
    verify(null, signed, { key: jwk, format: 'jwk' }, signature, (error, valid) => resolve(!error && valid)),
  );
  return isValid ? publicKey : undefined;
}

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
