/** The items of a typed array all have one kind. V8 would ask for it on every turn, so an innermost loop asks beforehand. */
import { UNKNOWN } from '../../../cp/ir/kinds.js';
import { type Code, code, joined } from '../code.js';
import { KINDS, RUNTIME } from '../contract.js';
import type { Facts } from '../facts.js';
import { type Ts, ts, unwrap } from '../typescript.js';
import { existsAt, isConstant } from '../usage.js';

export const isView = (owner: Code): Code => code`${KINDS}.isView(${owner})`;

/** The prototype holds the kind, and V8 folds that into the check of the array's class. */
export const ofView = (owner: Code): Code => code`(${owner}[${KINDS}.viewKind] ?? ${UNKNOWN})`;

const nameFor = (variable: string): string => `${RUNTIME}View_${variable}`;

export class Views {
  /** The loop that is being emitted, and the variables that it has asked about. */
  private current: { readonly loop: Ts.Node; readonly owners: Set<string> } | undefined;

  constructor(private readonly facts: Facts) {}

  around(loop: Ts.Node, emit: () => Code): Code {
    const [outer, owners] = [this.current, new Set<string>()];
    this.current = { loop, owners };
    const emitted = emit();
    this.current = outer;
    // While the call has never been made, V8 takes the kind for a constant.
    const found = [...owners].map(
      (name) => code`${nameFor(name)} = ${isView(name)} ? ${ofView(name)} : ${RUNTIME}.same(${UNKNOWN})`,
    );
    return found.length > 0 ? code`{ const ${joined(found, ', ')}; ${emitted} }` : emitted;
  }

  /** Code for whether an access is to a typed array, and for its kind, which is otherwise unknown. `owner` gives its value. */
  of({ expression }: Ts.ElementAccessExpression, owner: Code): [test: Code, kind: Code] {
    const [name, { current, facts }] = [unwrap(expression), this];
    const binding = current && ts.isIdentifier(name) && facts.bindings.resolve(name);
    const isSteady = binding && !binding.isTopLevel && (isConstant(binding) || binding.writes.length === 0);
    if (!isSteady || !existsAt(binding, current.loop, current.loop.getStart()))
      return [isView(owner), code`(${isView(owner)} ? ${ofView(owner)} : ${UNKNOWN})`];
    current.owners.add(name.text);
    return [`${nameFor(name.text)} !== ${UNKNOWN}`, nameFor(name.text)];
  }
}
