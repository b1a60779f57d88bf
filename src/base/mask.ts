// The secrets that this process knows. `fence/secrets.ts` finds them.

interface Secret {
  name: string;
  /** Whether the project has published the value. It is asked only if some text holds the value. */
  isPublic?(): boolean;
}

/** By value, the longest first, since one may hold another. */
let secrets = new Map<string, Secret>();

export function addSecret(value: string, secret: Secret): void {
  if (secrets.has(value)) return;
  secrets = new Map([...secrets, [value, secret] as const].sort(([one], [other]) => other.length - one.length));
}

function* listHeld(text: string): Iterable<[value: string, name: string]> {
  for (const [value, secret] of secrets) {
    if (text.includes(value) && !secret.isPublic?.()) yield [value, secret.name];
  }
}

/** The name of a secret that the text holds. */
export const findSecret = (text: string): string | undefined => [...listHeld(text)][0]?.[1];

export const mask = (text: string): string =>
  [...listHeld(text)].reduce((masked, [value, name]) => masked.replaceAll(value, () => `[masked ${name}]`), text);

/** Masks a text that comes in chunks. It holds back the end, where a secret may have begun, until `end` is called. */
export function maskChunks(write: (text: string) => void): { add(chunk: string): void; end(): void } {
  let held = '';
  return {
    add(chunk) {
      const [longest = ''] = secrets.keys();
      const text = mask(held + chunk);
      const cut = Math.max(0, text.length - longest.length);
      // A cut between the halves of one character would spoil it in a file.
      const ready = text.slice(0, cut).replace(/[\ud800-\udbff]$/, '');
      held = text.slice(ready.length);
      write(ready);
    },
    end: () => write(held),
  };
}
