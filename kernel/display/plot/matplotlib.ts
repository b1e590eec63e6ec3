/** What to write in place of matplotlib's names, which plots refuse. */

const STYLE = "color, linestyle and marker, as in { color: 'r', linestyle: '--' }";

const KEYWORDS = new Map(
  Object.entries({
    c: 'color',
    colors: 'color',
    lw: 'linewidth',
    linewidths: 'linewidth',
    ls: 'linestyle',
    linestyles: 'linestyle',
    s: 'size',
    clim: 'vmin and vmax',
    norm: 'vmin, vmax and log',
    xscale: 'logx: true',
    yscale: 'logy: true',
    figsize: 'width and height, in pixels',
    fmt: STYLE,
    ncols: 'columns',
  }),
);

const FUNCTIONS = new Map(
  Object.entries({
    plot: 'plot.line',
    imshow: 'plot.image or plot.heatmap',
    matshow: 'plot.heatmap',
    pcolormesh: 'plot.heatmap with extent, or plot.contour with filled: true',
    contourf: 'plot.contour with filled: true',
    fill_between: 'plot.band',
    plot_surface: 'plot.surface',
    semilogx: 'plot.line with logx: true',
    semilogy: 'plot.line with logy: true',
    loglog: 'plot.line with logx and logy',
    subplot: 'plot.grid',
    subplots: 'plot.grid',
    axhline: 'the option hlines',
    axvline: 'the option vlines',
    show: 'p.show() for a plot p',
    savefig: "p.save('name.png') for a plot p",
  }),
);

/** Advice for a keyword, if the option that it would take is among `known`. */
export function optionInPlaceOf(keyword: string, known: readonly string[]): string | undefined {
  const instead = KEYWORDS.get(keyword);
  return instead && known.includes(/\w+/.exec(instead)![0]) ? instead : undefined;
}

export const functionInPlaceOf = (name: string): string | undefined => FUNCTIONS.get(name);

/** Whether a value reads as a format string, such as `'r--'`. */
export const isFormat = (value: unknown): boolean =>
  typeof value === 'string' && /^[bgrcmykwosvDx^<>+*.:-]{1,4}$/.test(value);

export const FORMAT_ADVICE = `takes no format string; give the options ${STYLE}`;
