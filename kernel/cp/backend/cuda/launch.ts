/** Packs a launch and its arguments, as `Launch` in native/cuda/modules.cc. */
import type { DType } from '../../ir/dtype.js';
import { ValueError } from '../../ir/errors.js';
import { type Scalar, writeScalar } from '../../ir/scalar.js';
import { native } from '../native.js';
import { cuda } from './addon.js';

const ARGUMENT_COUNT = 7;
const FIRST_OFFSET = 8;
const FIRST_ARGUMENT_BYTE = 4 * (FIRST_OFFSET + 256);
const MAX_ARGUMENT_BYTES = 4096;

const words = new Uint32Array((FIRST_ARGUMENT_BYTE + 2 * MAX_ARGUMENT_BYTES) / 4);
const bytes = new DataView(words.buffer);
const address = native.addressOf(words);

function writeInteger(at: number, value: number, isWide: boolean): void {
  words[at / 4] = value;
  if (isWide) words[at / 4 + 1] = Math.floor(value / 2 ** 32);
}

/** All launches share one buffer, so each must be sent before the next is begun. */
export class Launch {
  private count = 0;
  private end = FIRST_ARGUMENT_BYTE;

  private reserve(size: number, alignment: number): number {
    const at = Math.ceil(this.end / alignment) * alignment;
    this.end = at + size;
    if (this.end - FIRST_ARGUMENT_BYTE > MAX_ARGUMENT_BYTES) {
      throw new ValueError(`a kernel's arguments exceed ${MAX_ARGUMENT_BYTES} bytes; split the expression`);
    }
    words[FIRST_OFFSET + this.count++] = at;
    return at;
  }

  /** A pointer or an int64. */
  wide(value: number): this {
    writeInteger(this.reserve(8, 8), value, true);
    return this;
  }

  scalar(dtype: DType, value: Scalar): this {
    writeScalar(bytes, this.reserve(dtype.itemsize, Math.max(4, dtype.itemsize)), dtype, value);
    return this;
  }

  /** A value of any type, by its bytes. */
  value(data: Uint8Array): this {
    new Uint8Array(words.buffer).set(data, this.reserve(data.length, 16));
    return this;
  }

  /** A struct of 32-bit or 64-bit integers. */
  integers(values: readonly number[], isWide: boolean): this {
    const size = isWide ? 8 : 4;
    const at = this.reserve(size * values.length, size);
    for (let i = 0; i < values.length; i++) writeInteger(at + size * i, values[i], isWide);
    return this;
  }

  send(
    device: number,
    stream: number,
    kernel: number,
    grid: readonly number[],
    block: readonly number[],
    sharedBytes = 0,
  ): void {
    for (let i = 0; i < 3; i++) {
      words[i] = grid[i] ?? 1;
      words[3 + i] = block[i] ?? 1;
    }
    words[6] = sharedBytes;
    words[ARGUMENT_COUNT] = this.count;
    cuda().launch(device, stream, kernel, address);
  }
}
