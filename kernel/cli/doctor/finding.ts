import { messageOf } from '../../cp/ir/errors.js';

export interface Finding {
  name: string;
  /** A warning leaves Cupola usable. */
  status: 'ok' | 'warning' | 'error';
  /** What was found and, unless that is in order, how to mend it. */
  detail: string;
}

export async function check(
  name: string,
  probe: () => string | Promise<string>,
  onFailure: Finding['status'] = 'error',
): Promise<Finding> {
  try {
    return { name, status: 'ok', detail: await probe() };
  } catch (error) {
    return { name, status: onFailure, detail: messageOf(error) };
  }
}
