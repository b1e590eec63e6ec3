/** Finds the cells in a script that nbconvert has exported with nothing but blank lines between them. */
import { Bindings } from '../cells/compiler/bindings.js';
import { type Parsed, isUnfinished, readCell } from '../cells/compiler/parse.js';
import { hasModifier, ts } from '../cells/compiler/typescript.js';
import { codeOnly, helpTopicOf, isCellMagic, isKnown, magicLinesOf } from '../cells/magics/syntax.js';

const parse = (source: string): Parsed => readCell('', codeOnly(source) ?? '');

export const namesDeclaredIn = (source: string): string[] => [...new Bindings(parse(source).file).topLevel.keys()];

/** The shortest runs of paragraphs that stand by themselves. Text that is not TypeScript goes with what precedes it. */
function blocksOf(script: string): string[] {
  const blocks: string[] = [];
  let open = '';
  for (const paragraph of script.split(/(?<=\n\r?\n)(?=\S)/)) {
    open += paragraph;
    const parsed = parse(open);
    const followsOtherLanguage = blocks.length > 0 && codeOnly(blocks.at(-1)!) === undefined;
    if (isUnfinished(parsed) && !(followsOtherLanguage && /^[<#]/.test(open))) continue;
    blocks.push(parsed.problem ? (blocks.pop() ?? '') + open : open);
    open = '';
  }
  return open ? [...blocks, open] : blocks;
}

const standsAlone = (block: string): boolean => isCellMagic(block) || helpTopicOf(block) !== undefined;

/** Whether JavaScript would take a block for the rest of the statement before it. */
function continues(before: string, block: string): boolean {
  const count = (source: string): number => parse(source).file.statements.length;
  return /^([([`+-]|\/[^/*])/.test(block) && count(before + block) < count(before) + count(block);
}

const hasMagics = (block: string): boolean =>
  magicLinesOf(block).some(({ name, start }) => isKnown(name) && !readCell('', block.slice(0, start)).problem);

const isModule = (block: string): boolean =>
  parse(block).file.statements.some(
    (statement) => ts.isExportDeclaration(statement) || hasModifier(statement, ts.SyntaxKind.ExportKeyword),
  );

/**
 * Cells end only where they must. Undefined if the script exports something, or means the same as a module.
 * `redeclares` says that V8 has refused it for a name that is declared twice.
 */
export function inferCells(script: string, redeclares: boolean): string[] | undefined {
  const blocks = blocksOf(script);
  const isApart = blocks.map(
    (block, i) => i > 0 && ([blocks[i - 1], block].some(standsAlone) || continues(blocks[i - 1], block)),
  );
  if (blocks.some(isModule) || !(redeclares || isApart.includes(true) || blocks.some(hasMagics))) return undefined;
  const declared = new Set<string>();
  const cells: string[] = [];
  for (const [i, block] of blocks.entries()) {
    const names = namesDeclaredIn(block);
    const isNew = i === 0 || isApart[i] || names.some((name) => declared.has(name));
    cells.push(isNew ? block : cells.pop()! + block);
    for (const name of names) declared.add(name);
  }
  return redeclares && cells.length === 1 ? undefined : cells;
}
