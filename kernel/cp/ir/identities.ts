import type { FunctionName } from './elementwise.js';

/** The result of folding nothing. Maximum and minimum have none. */
const IDENTITIES: Partial<Record<FunctionName, number>> = {
  add: 0,
  multiply: 1,
  logical_and: 1,
  logical_or: 0,
  logical_xor: 0,
  bitwise_and: -1,
  bitwise_or: 0,
  bitwise_xor: 0,
  gcd: 0,
  hypot: 0,
  logaddexp: -Infinity,
  logaddexp2: -Infinity,
};

export const identityOf = (name: FunctionName): number | undefined => IDENTITIES[name];
