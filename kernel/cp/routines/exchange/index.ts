export { from_arrow, to_arrow } from './arrow.js';
export { from_dlpack, from_dlpack as fromDlpack } from './dlpack.js';
