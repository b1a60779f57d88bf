// The build compiles schemas/*.json into validators.js, so that no hook pays for compiling them.
import type { ValidateFunction } from 'ajv';

export const validateConfig: ValidateFunction;
export const validateTurn: ValidateFunction;
