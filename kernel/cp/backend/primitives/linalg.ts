export type LinalgPrimitives = Record<never, never>;
