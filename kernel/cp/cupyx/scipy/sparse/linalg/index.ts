export { eigsh } from './eigsh.js';
export { norm } from './norm.js';
export { cg, gmres } from './solvers.js';
