import { namespace } from '../../../core/publish.js';
import { cdist } from './distance.js';

/** Distances between points. */
export const distance = namespace({ cdist });
