export type SparsePrimitives = Record<never, never>;
