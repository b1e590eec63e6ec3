// Runs cases one after another. Each is noted in a file first, where the supervisor finds it after a crash.
import { createHash } from 'node:crypto';
import { openSync, writeSync } from 'node:fs';
import { seeded } from '../support/random.js';
import { isInternal } from './internal-errors.js';
import * as props from './props.js';
import { Values } from './values.js';

const REPORTS = 3;

const { target, seed, first, end, match, odd, progressPath } = JSON.parse(process.argv[2]);
const { generator, scope = {}, mustSucceed = false, memoryLimit = 64 << 20 } = await import(`./targets/${target}.js`);
const generate = generator(new RegExp(match));
const names = { ...props, ...scope };
const progress = openSync(progressPath, 'w');
const state = { accepted: 0, refused: 0 };
const note = (facts) => writeSync(progress, `${JSON.stringify(Object.assign(state, facts))}\n`, 0);

if (odd) Values.prototype.odd = Values.prototype.oddBeside = () => odd;
console.warn = () => {};
Error.stackTraceLimit = 4;

for (let number = first; number < end; number++) {
  const source = generate(seeded(createHash('sha1').update(`${seed} ${number}`).digest().readInt32LE()), number);
  const evaluate = new Function(...Object.keys(names), `'use strict'; return ${source}`);
  props.reset(source, memoryLimit);
  note({ number, source });
  try {
    const result = evaluate(...Object.values(names));
    props.examine(result instanceof Promise ? await result : result);
    state.accepted++;
  } catch (error) {
    if (mustSucceed || isInternal(error)) {
      const place = /dist\/(\S*?:\d+)/.exec(error?.stack)?.[1] ?? 'the case';
      const detail = `${String(error?.message ?? error).slice(0, 300)}, at ${place}`;
      writeSync(REPORTS, `${JSON.stringify({ number, source, kind: error?.name, detail })}\n`);
    } else {
      state.refused++;
    }
  }
}
note({ isDone: true });
process.exit(0);
