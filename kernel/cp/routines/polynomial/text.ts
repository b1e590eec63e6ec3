/** A polynomial as NumPy prints it: its terms on one line, and their exponents on the line above. */
import { dtypes } from '../../ir/dtype.js';
import type { Scalar } from '../../ir/scalar.js';
import { compileFormat } from '../printing/percent.js';

const formatReal = (value: number): string => compileFormat('%.4g', dtypes.float64, 1)([value]);

function formatCoefficient(value: Scalar): string {
  if (typeof value !== 'object') return formatReal(Number(value));
  if (value.imag === 0) return formatReal(value.real);
  return value.real === 0 ? `${formatReal(value.imag)}j` : `(${formatReal(value.real)} + ${formatReal(value.imag)}j)`;
}

export function formatPolynomial(coefficients: readonly Scalar[], variable: string): string {
  let [above, line] = [' ', ''];
  coefficients.map(formatCoefficient).forEach((text, i) => {
    if (text === '0') return;
    const power = coefficients.length - 1 - i;
    line += line === '' ? text : text.startsWith('-') ? ` - ${text.slice(1)}` : ` + ${text}`;
    if (power > 0) line += ` ${variable}`;
    if (power < 2) return;
    above = above.padEnd(line.length) + power;
    line = line.padEnd(above.length - 1);
  });
  return `${above}\n${line || '0'}`;
}
