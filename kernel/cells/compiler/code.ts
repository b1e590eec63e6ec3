/** Rewritten source as a tree of pieces, which remembers where each piece came from. */

/** Copied from the source. An empty span only says where the text after it belongs. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export type Code = string | Span | readonly Code[];

export const span = (from: number, to = from): Span => ({ from, to });

/** Joins text and pieces. The leading space keeps it apart from a keyword before it. */
export function code(texts: TemplateStringsArray, ...pieces: (Code | number)[]): Code {
  return [
    ' ',
    ...texts.flatMap((text, i): Code[] =>
      i < pieces.length ? [text, typeof pieces[i] === 'number' ? String(pieces[i]) : pieces[i]] : [text],
    ),
  ];
}

export const joined = (pieces: Code[], separator: string): Code =>
  pieces.flatMap((piece, i) => (i > 0 ? [separator, piece] : [piece]));

export class Rendered {
  text = '';
  private readonly spans: (Span & { at: number })[] = [{ from: 0, to: 0, at: 0 }];

  constructor(
    root: Code,
    private readonly source: string,
  ) {
    const stack = [root];
    for (let piece = stack.pop(); piece !== undefined; piece = stack.pop()) {
      if (typeof piece === 'string') {
        this.text += piece;
      } else if ('from' in piece) {
        this.spans.push({ ...piece, at: this.text.length });
        this.text += this.source.slice(piece.from, piece.to);
      } else {
        for (let i = piece.length - 1; i >= 0; i--) stack.push(piece[i]);
      }
    }
  }

  /** The source offset behind an offset in the text. */
  originOf(offset: number): number {
    let low = 0;
    for (let high = this.spans.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (this.spans[middle].at <= offset) low = middle;
      else high = middle;
    }
    const { from, to, at } = this.spans[low];
    return Math.min(from + offset - at, to);
  }
}
