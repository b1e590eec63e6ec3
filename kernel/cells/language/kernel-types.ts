/** Recognises the elements of a kernel's arrays, which may be numbers, booleans, complex numbers or rows. */
import { type Ts, contains, ts } from '../compiler/typescript.js';

export const isKernelArray = (type: Ts.Type): boolean =>
  type.isIntersection() ? type.types.some(isKernelArray) : type.symbol?.name === 'KernelArray';

/** `rawkernel(fn)` or `rawkernel()(fn)` */
const makesKernel = (node: Ts.Node): node is Ts.CallExpression =>
  ts.isCallExpression(node) && /\brawkernel(\([^()]*\))?$/.test(node.expression.getText());

function isKernel(node: Ts.Node): boolean {
  if (!ts.isFunctionLike(node)) return false;
  const name = ts.getNameOfDeclaration(node as Ts.Declaration)?.getText();
  const isGiven = (call: Ts.Node): boolean => makesKernel(call) && call.arguments[0]?.getText() === name;
  return makesKernel(node.parent) || (name !== undefined && contains(node.getSourceFile(), isGiven));
}

/** Whether the node lies in a function that its own cell gives to `rawkernel`. */
export const isInKernel = (node: Ts.Node): boolean =>
  node.getSourceFile().text.includes('rawkernel') && ts.findAncestor(node, isKernel) !== undefined;
