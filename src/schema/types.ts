// The shapes come from schemas/*.json, through the files that the build generates.
import type { ConfigFile } from './config.generated.js';
import type { TurnFile } from './turn.generated.js';

type Item<List extends unknown[] | undefined> = NonNullable<List>[number];
type Written<Key extends keyof ConfigFile> = NonNullable<ConfigFile[Key]>;

/** Exactly one of `agent`, `command` and `acp` is set. */
export type Participant = Item<Written<'participants'>>;
export type Role = Written<'roles'>[string];
export type Check = Exclude<Item<Written<'checks'>>, string>;
export type Guardrails = Required<Written<'guardrails'>>;
export type Limits = Written<'limits'> & Required<Omit<Written<'limits'>, 'usd' | 'revisions'>>;

/** A config with its defaults filled in. */
export interface Config extends ConfigFile {
  order: Written<'order'>;
  checks: Check[];
  limits: Limits;
  setup: Written<'setup'>;
  guardrails: Guardrails;
}

/** A turn's front matter. */
export type TurnFields = TurnFile;
export type RaisedObjection = Item<TurnFields['objections']>;
export type Evidence = NonNullable<RaisedObjection['evidence']>;
export type Answer = Item<TurnFields['answers']>;
export type Ruling = Item<TurnFields['rulings']>;

export interface Turn extends TurnFields {
  body: string;
  /** From the repository root. */
  file: string;
  /** The line of a field in the file, or of the nearest enclosing one that is there. */
  lineOf(...path: (string | number)[]): number;
}
