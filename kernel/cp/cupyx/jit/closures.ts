/** Reads the variables that a function closes over, through V8's inspector, so that no function pays for being readable. */
import type { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { RuntimeError } from '../../ir/errors.js';

type Variables = Record<string, unknown>;

interface Reply {
  result: { objectId: string };
  internalProperties?: { name: string; value: { objectId: string } }[];
}

/** Carries values between this module and the inspector, which reaches only globals. */
const tray: { subject?: object; scopes?: { description: string; object: Variables }[] } = {};
const TRAY = 'cupola.closures';
const objectGroup = TRAY;

let session: Session | undefined;

function connect(): Session {
  const inspector = createRequire(import.meta.url)('node:inspector') as { Session: typeof Session };
  const opened = new inspector.Session();
  opened.connect();
  Object.defineProperty(globalThis, Symbol.for(TRAY), { value: tray, configurable: true });
  return opened;
}

/** A session on its own thread answers before `post` returns. */
function ask(method: string, parameters: object): Reply {
  let outcome: Error | object | undefined;
  (session ??= connect()).post(method, parameters, (error, reply) => (outcome = error ?? reply));
  if (outcome && !(outcome instanceof Error)) return outcome as Reply;
  throw new RuntimeError("V8's inspector cannot read what the function captures; pass those values as arguments", {
    cause: outcome,
  });
}

/** The scopes around a function as they are now, innermost first, without the global object. */
export function scopesOf(subject: object): Variables[] {
  const reach = `globalThis[Symbol.for('${TRAY}')]`;
  tray.subject = subject;
  try {
    const { objectId } = ask('Runtime.evaluate', { expression: `${reach}.subject`, objectGroup }).result;
    const { internalProperties } = ask('Runtime.getProperties', { objectId, ownProperties: true });
    const list = internalProperties?.find(({ name }) => name === '[[Scopes]]');
    if (!list) return [];
    const functionDeclaration = `function () { ${reach}.scopes = this; }`;
    ask('Runtime.callFunctionOn', { objectId: list.value.objectId, functionDeclaration });
    return Array.from(tray.scopes!).flatMap(({ description, object }) => (description === 'Global' ? [] : [object]));
  } finally {
    tray.subject = tray.scopes = undefined;
    session?.post('Runtime.releaseObjectGroup', { objectGroup });
  }
}
