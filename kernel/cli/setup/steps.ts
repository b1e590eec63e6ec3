/** Set-up's steps, in the build folder of this copy of the package. */
import { stepsIn } from '../../../scripts/steps.js';
import { buildDir } from '../../cp/backend/paths.js';

export const { step, hasRun, exclusively } = stepsIn(buildDir);
