/** Declares, reads and writes a kernel's names. */
import { itemsOf, localList } from './arrays.js';
import { type Scope, UNDECLARED, Variable } from './context.js';
import { memberAt } from './expressions.js';
import { codeIn } from './numbers.js';
import { type Ts, refuse, ts } from './syntax.js';
import { type Value, asNumber, cTypeOf, describe } from './values.js';

function lookUp(scope: Scope, name: Ts.Identifier): Variable | Value | undefined {
  const found = scope.find(name.text);
  return found === UNDECLARED ? refuse(name, `'${name.text}' is used before its declaration; move that up`) : found;
}

export function readName(scope: Scope, name: Ts.Identifier): Value {
  const found = lookUp(scope, name) ?? scope.captures.read(scope.unit, name);
  if (!(found instanceof Variable)) return found;
  const { value } = found;
  if (value && !found.frame.flow?.has(found)) return value;
  refuse(name, `'${name.text}' may have no value here; give it one where it is declared`);
}

/** The variable that an assignment names. */
export function assignable(scope: Scope, name: Ts.Identifier): Variable {
  const found = lookUp(scope, name);
  if (!found)
    refuse(
      name,
      `a kernel cannot assign to '${name.text}', which is not its own variable; declare it with let, or write to an array`,
    );
  if (!(found instanceof Variable) && found.kind !== 'number')
    refuse(name, `'${name.text}' holds ${describe(found)}, which cannot change in a kernel; use a new name`);
  if (!(found instanceof Variable) || found.isConstant)
    refuse(name, `'${name.text}' is a constant; declare it with let`);
  return found;
}

/** Returns the C assignment. */
export function store(scope: Scope, node: Ts.Node, variable: Variable, value: Value): string {
  const { frame, unit } = scope;
  const before = variable.value;
  if (frame.flow?.has(variable)) frame.flow = new Set([...frame.flow].filter((other) => other !== variable));
  frame.noteEffect(variable.frame !== frame);
  if (before?.kind !== 'array' && (value.kind !== 'array' || (value.isScalar && (before || !variable.isConstant)))) {
    const number = asNumber(node, value);
    return `${variable.name} = ${codeIn(number, unit.widen(variable.slot, number.type))}`;
  }
  const isAlike =
    value.kind === 'array' &&
    (!before ||
      (before.kind === 'array' &&
        cTypeOf(before) === cTypeOf(value) &&
        before.dtype === value.dtype &&
        before.items?.slot === value.items?.slot &&
        (before.readOnly || !value.readOnly)));
  if (!isAlike)
    refuse(
      node,
      `this variable holds ${describe(before!)}, and cannot take ${describe(value)} of another kind; use a new variable`,
    );
  if (before && value.isLocal && (value.isRenewed || variable.frame !== frame))
    refuse(
      node,
      'this array ends with the loop round or the function that made it; copy its items, or make both arrays beforehand',
    );
  // A variable that holds several arrays in turn may write to any of them.
  if (variable.array) unit.written.add(variable.array.pointer).add(value.pointer);
  variable.array ??= { ...value, code: variable.name, length: variable.isConstant ? value.length : undefined };
  return `${variable.name} = ${value.code}`;
}

function newVariable(scope: Scope, name: Ts.Identifier, isConstant: boolean): Variable {
  const { frame, unit } = scope;
  const variable = new Variable(frame, unit.name(name.text), `${frame.key}/${name.pos}`, isConstant);
  scope.names.set(name.text, variable);
  return variable;
}

function declareName(
  scope: Scope,
  name: Ts.Identifier,
  given: Value | undefined,
  isConstant: boolean,
  steps: string[],
): void {
  const { frame } = scope;
  const isKnown = given?.kind === 'static' || given?.kind === 'closure';
  if (isKnown || (isConstant && given?.kind === 'number' && given.constant !== undefined))
    return void scope.names.set(name.text, given);
  const variable = newVariable(scope, name, isConstant);
  frame.variables.push(variable);
  const value = given?.kind === 'tuple' ? localList(frame, name, `${variable.slot}[]`, given.items, steps) : given;
  if (value) steps.push(store(scope, name, variable, value));
  else frame.flow &&= new Set([...frame.flow, variable]);
}

/** Declares a name or a pattern, and adds the C assignments to `steps`. */
export function declare(
  scope: Scope,
  name: Ts.BindingName,
  value: Value | undefined,
  isConstant: boolean,
  steps: string[],
): void {
  if (ts.isIdentifier(name)) return declareName(scope, name, value, isConstant, steps);
  const whole = value!.kind === 'array' ? scope.frame.hold(value!, steps) : value!;
  const items = ts.isArrayBindingPattern(name) ? itemsOf(scope.unit, name, whole, name.elements.length) : [];
  name.elements.forEach((element, i) => {
    if (ts.isOmittedExpression(element)) return;
    const key = element.propertyName ?? element.name;
    if (element.dotDotDotToken || element.initializer || ts.isComputedPropertyName(key))
      refuse(element, 'unsupported syntax: a pattern in a kernel takes plain names only');
    declare(scope, element.name, items[i] ?? memberAt(scope, element, whole, key.getText()), isConstant, steps);
  });
}

export const namesIn = (name: Ts.BindingName): string[] =>
  ts.isIdentifier(name)
    ? [name.text]
    : name.elements.flatMap((part) => (ts.isOmittedExpression(part) ? [] : namesIn(part.name)));
