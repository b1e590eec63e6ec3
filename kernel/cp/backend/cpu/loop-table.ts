/** Generates the two files through which native/cpu/loops.cc instantiates the elementwise table. */
import { ALL_DTYPES, dtypes } from '../../ir/dtype.js';
import {
  ELEMENTWISE,
  type FunctionName,
  type Loop,
  type Row,
  castLoop,
  loopOf,
  mixedComparison,
} from '../../ir/elementwise.js';
import { loadLoop } from '../gather.js';

function entry(loop: Loop, row?: Row): string {
  const [first] = loop.inputs;
  if (loop.name === 'load' || loop.name === 'where')
    return `{"${loop.key}", ${loop.name === 'load' ? 'gather' : 'blend'}<${loop.output}>, nullptr, nullptr},`;
  const functor = loop.name === 'cast' ? `Cast<${loop.output}>` : `F_${loop.name}`;
  const plain = `map<${functor}, ${loop.output}, ${loop.inputs.join(', ')}>`;
  const isComplexFunction = row && first.kind === 'c' && !row.compares && loop.name !== 'add';
  const map =
    isComplexFunction || (row?.libm && first.kind === 'f') ? `padded<${plain}, ${loop.output}, ${first}>` : plain;
  return `{"${loop.key}", ${map}, ${row?.folds ? `fold<${functor}, ${first}, ${loop.cost === 1}>, nullptr, scan<${functor}, ${first}>` : 'nullptr, nullptr'}},`;
}

export function generateLoopTable(): Record<string, string> {
  const rows = Object.entries(ELEMENTWISE) as [FunctionName, Row][];
  const entries = rows.flatMap(([name, row]) => {
    const loops = ALL_DTYPES.flatMap((dtype) => loopOf(name, dtype) ?? []);
    if (row.compares) loops.push(mixedComparison(name, dtypes.int64), mixedComparison(name, dtypes.uint64));
    return loops.map((loop) => entry(loop, row));
  });
  for (const from of ALL_DTYPES) {
    for (const to of ALL_DTYPES) if (from !== to) entries.push(entry(castLoop(from, to)));
    entries.push(entry(loadLoop(from)));
    if (from === dtypes.float16) continue;
    entries.push(`{"argmax:${from}", nullptr, nullptr, arg<true, ${from}>},`);
    entries.push(`{"argmin:${from}", nullptr, nullptr, arg<false, ${from}>},`);
  }
  return {
    'functions.inc': rows.map(([name]) => `FUNCTION(${name})\n`).join(''),
    'loops.inc': `${entries.join('\n')}\n`,
  };
}
