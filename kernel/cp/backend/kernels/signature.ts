/** Learns a kernel's parameter types from the compiler itself, through native/cuda/include/cupola/signature.cuh. */
import { ALL_DTYPES, type DType, dtypes } from '../../ir/dtype.js';

export interface Parameter {
  isPointer: boolean;
  /** Whether a pointer's target is const. */
  isConst: boolean;
  /** Of the value or the pointer's target, or of a vector type's parts. A struct and `void` have none. */
  dtype: DType | undefined;
  isVector: boolean;
  /** Plain `char`, which stands for any byte. */
  isCharacter: boolean;
  /** The size of the value or the pointer's target. */
  bytes: number;
}

/** The file name under which the compilers report a kernel name that they cannot resolve. */
export const NAME_SECTION = 'kernel name';

/** The name expression whose symbol spells the signature. */
export const PROBE = 'cupola_probe<cupola_parameters>';

export const withProbe = (source: string, name: string): string => `${source}
#include "cupola/signature.cuh"
#line 1 "${NAME_SECTION}"
typedef cupola_signature::Of<decltype(&${name})>::type cupola_parameters;
`;

export const isProbeSymbol = (symbol: string): boolean => symbol.startsWith('_Z12cupola_probe');

const CHARACTER = 15;

export function parametersOf(probeSymbol: string): Parameter[] {
  return Array.from(probeSymbol.matchAll(/Ly(\d+)E/g), ([, digits]) => {
    const code = Number(digits);
    const isCharacter = (code & 31) === CHARACTER;
    return {
      isPointer: (code & 32) !== 0,
      isConst: (code & 64) !== 0,
      dtype: isCharacter ? dtypes.int8 : ALL_DTYPES[code & 31],
      isVector: (code & 128) !== 0,
      isCharacter,
      bytes: Math.floor(code / 256),
    };
  });
}
