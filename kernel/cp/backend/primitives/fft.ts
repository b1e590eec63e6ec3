export type FftPrimitives = Record<never, never>;
