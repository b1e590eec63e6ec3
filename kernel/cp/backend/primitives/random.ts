export type RandomPrimitives = Record<never, never>;
