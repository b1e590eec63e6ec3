/** Reads what JavaScript hides, such as a function's closure, through V8's inspector, so that no code pays for being readable. */
import type { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { RuntimeError } from '../../ir/errors.js';
import { originOf } from './sources.js';

export interface Scope {
  /** Whether it is a module's top level. */
  readonly isModule: boolean;
  readonly variables: Record<string, unknown>;
}

interface Remote {
  objectId?: string;
  value?: unknown;
  unserializableValue?: string;
}

type Properties = { name: string; value?: Remote }[];

interface Reply {
  result: Remote;
  internalProperties?: Properties;
  privateProperties?: Properties;
  scriptSource: string;
}

/** Carries values between this module and the inspector, which reaches only globals. */
const tray: { subject?: object; values?: unknown[] } = {};
const TRAY = 'cupola.closures';
const REACH = `globalThis[Symbol.for('${TRAY}')]`;
const objectGroup = TRAY;

let session: Session | undefined;

/** By script id. */
const urls = new Map<string, string>();

function connect(): Session {
  const inspector = createRequire(import.meta.url)('node:inspector') as { Session: typeof Session };
  const opened = new inspector.Session();
  opened.connect();
  opened.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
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

/** The values of an object's internal slots or private fields, by name. */
function hiddenIn(subject: object, pick: (reply: Reply) => Properties | undefined): Map<string, unknown> {
  tray.subject = subject;
  try {
    const { objectId } = ask('Runtime.evaluate', { expression: `${REACH}.subject`, objectGroup }).result;
    const picked =
      pick(ask('Runtime.getProperties', { objectId, ownProperties: true }))?.filter((each) => each.value) ?? [];
    if (picked.length === 0) return new Map();
    const functionDeclaration = `function (...values) { ${REACH}.values = values; }`;
    ask('Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: picked.map(({ value }) => value) });
    return new Map(picked.map(({ name }, i) => [name, tray.values![i]]));
  } finally {
    tray.subject = tray.values = undefined;
    session?.post('Runtime.releaseObjectGroup', { objectGroup });
  }
}

const slotsOf = (subject: object, names: string[]): Map<string, unknown> =>
  hiddenIn(subject, (reply) => reply.internalProperties?.filter(({ name }) => names.includes(name)));

/** Evaluates a function's list of captured variables within its scopes. One that is not initialised is undefined. */
function withOriginalNames(captures: string, scopes: Scope[]): Scope {
  const find = (name: string | symbol): unknown =>
    Reflect.get(scopes.find(({ variables }) => Object.hasOwn(variables, name))?.variables ?? globalThis, name);
  const names = new Proxy({}, { has: () => true, get: (_target, name) => find(name) });
  const evaluate = new Function('names', `with (names) return ${captures}`);
  return { isModule: false, variables: evaluate(names) as Scope['variables'] };
}

/** The scopes around a function as they are now, innermost first, without the global object. */
export function scopesOf(subject: object): Scope[] {
  const captures = originOf(Function.prototype.toString.call(subject))?.captures;
  return captures ? [withOriginalNames(captures, actualScopesOf(subject))] : actualScopesOf(subject);
}

function actualScopesOf(subject: object): Scope[] {
  const scopes = slotsOf(subject, ['[[Scopes]]']).get('[[Scopes]]') as
    ArrayLike<{ description: string; object: Scope['variables'] }> | undefined;
  return Array.from(scopes ?? [])
    .filter(({ description }) => description !== 'Global')
    .map(({ description, object }) => ({ isModule: description === 'Module', variables: object }));
}

export const privateFieldsOf = (subject: object): Map<string, unknown> =>
  hiddenIn(subject, (reply) => reply.privateProperties);

export interface Bound {
  readonly target: object;
  readonly receiver: unknown;
  readonly args: unknown[];
}

/** What `bind` made a function from. */
export function boundPartsOf(subject: object): Bound | undefined {
  const names = ['[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]'];
  const slots = slotsOf(subject, names);
  const [target, receiver, args] = names.map((name) => slots.get(name));
  return target ? { target, receiver, args: args as unknown[] } : undefined;
}

/** The debugger announces every script as it starts. It stays on no longer, as it slows all code. */
function withDebugger<R>(body: () => R): R {
  ask('Debugger.enable', {});
  try {
    return body();
  } finally {
    ask('Debugger.disable', {});
  }
}

export interface Script {
  readonly url: string;
  text(): string;
}

const scripts = new Map<string, Script>();

/** Where a function was written. A built-in or bound one has no script. */
export function scriptOf(subject: object): Script | undefined {
  const location = slotsOf(subject, ['[[FunctionLocation]]']).get('[[FunctionLocation]]');
  if (!location) return undefined;
  const { scriptId } = location as { scriptId: string };
  if (!urls.has(scriptId)) withDebugger(() => {});
  if (!scripts.has(scriptId)) {
    const text = (): string => withDebugger(() => ask('Debugger.getScriptSource', { scriptId }).scriptSource);
    scripts.set(scriptId, { url: urls.get(scriptId) ?? '', text });
  }
  return scripts.get(scriptId);
}
