/**
 * For tests that count bytes after a collection. While V8 optimises a closure in the background, it keeps that closure's
 * arrays alive, so these flags have it optimise on the spot.
 */
export const EXACT_COLLECTIONS = ['--no-concurrent-recompilation'];
