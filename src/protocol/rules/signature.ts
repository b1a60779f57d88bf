import type { Problem } from '../../base/messages.js';
import { CONFIG, pad } from '../../base/paths.js';
import type { Config } from '../../schema/types.js';
import { isUsers, type Step } from '../state.js';

/** The part of a config that says whom to trust. */
export type Keys = Pick<Config, 'participants' | 'user_keys'>;

/** What verifying a commit found. `trusted`: it is validly signed by one of the keys that were asked for. */
export type Signature = 'trusted' | 'other-key' | 'invalid' | 'none';

interface Signer {
  /** A participant, or `user`. */
  name: string;
  keys: string[];
  signs: string;
}

/** Who must have signed a step, if anyone must. */
export function findRequiredSigner(step: Step): Signer | undefined {
  const { changes, added, review, configMerged } = step;
  const { user_keys: keys = [], participants = [] } = step.keys ?? step.before.config?.value ?? {};
  if (keys.length === 0) return undefined;
  const turn = added.first?.turn;
  // A review's config stays in its record, and the gate does not take keys from it.
  if (review && turn?.turn === 0) return undefined;
  if (!configMerged && changes.some(({ path }) => path === CONFIG)) {
    return { name: 'user', keys, signs: `this change of ${CONFIG}` };
  }
  // Turns that arrive in a finished dispute are an import, which no signature of this commit speaks for.
  if (!turn || (step.before.open.length === 0 && (turn.turn > 0 || added.files.length > 1))) return undefined;
  const signs = `turn ${pad(turn.turn)}`;
  if (isUsers(turn)) return turn.turn === 0 && changes.length === 1 ? undefined : { name: 'user', keys, signs };
  const key = participants.find(({ name }) => name === turn.participant)?.key;
  return key ? { name: turn.participant, keys: [key], signs } : undefined;
}

const SIGN = 'git config gpg.format ssh; git config user.signingkey KEY_FILE; git config commit.gpgsign true';

export function* signature(step: Step): Iterable<Problem> {
  const signer = findRequiredSigner(step);
  if (!signer || !step.signature || step.signature === 'trusted') return;
  const wanted = signer.name === 'user' ? 'a key in "user_keys"' : `${signer.name}'s key`;
  const fault = {
    none: `has no SSH signature, and needs one by ${wanted}`,
    invalid: `has a signature that was not made for this commit, and needs one by ${wanted}`,
    'other-key': `is signed, but not by ${wanted}${step.keys ? ' as the start of the range trusts it' : ''}`,
  }[step.signature];
  const fix = step.actor
    ? `have git sign with that key, and commit again: ${SIGN}`
    : `whoever holds that key commits it, signed. A rebase or an amend drops signatures: use \`disput land\`, whose record keeps them`;
  yield { rule: 'signature', message: `${signer.signs} ${fault}`, fix };
}
