/** Cells that touch no array. Each ends with a number, by which the two sides are compared. */
export const PROGRAMS: Record<string, string> = {
  'sum at top level': `
    let sum = 0;
    for (let i = 0; i < 1e8; i++) sum += (i % 7) * 0.5;
    sum;`,
  'loops in a function': `
    function escapes(side, limit) {
      const counts = new Int32Array(side * side);
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) {
          const re = (2.5 * column) / side - 2,
            im = (2.5 * row) / side - 1.25;
          let x = 0,
            y = 0,
            n = 0;
          while (n < limit && x * x + y * y <= 4) { const t = x * x - y * y + re; y = 2 * x * y + im; x = t; n++; }
          counts[row * side + column] = n;
        }
      }
      return counts;
    }
    escapes(1000, 200)[500_000];`,
  'typed-array product': `
    function product(a, b, n) {
      const c = new Float64Array(n * n);
      for (let i = 0; i < n; i++)
        for (let k = 0; k < n; k++) for (let j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      return c;
    }
    const m = new Float64Array(250000).fill(0.5);
    product(m, m, 500)[7];`,
  sieve: `
    function sieve(n) {
      const f = new Uint8Array(n + 1);
      let c = 0;
      for (let i = 2; i <= n; i++) { if (f[i]) continue; c++; for (let j = i * 2; j <= n; j += i) f[j] = 1; }
      return c;
    }
    let c = 0;
    for (let r = 0; r < 12; r++) c += sieve(3e6);
    c;`,
  recursion: `
    function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    fib(37);`,
  'helper functions': `
    const clamp = (x, lo, hi) => (x < lo ? lo : x > hi ? hi : x);
    function sq(x) { return x * x; }
    function run(n) { let s = 0; for (let i = 0; i < n; i++) s += sq(clamp(i % 100, 10, 90) * 0.5); return s; }
    run(8e7);`,
  closures: `
    function counter(step) { let n = 0; return () => (n += step); }
    const compose = (f, g) => (x) => g(f(x));
    function run(n) {
      const next = counter(3),
        f = compose(
          (x) => x % 1000,
          (x) => x * 2 + 1,
        );
      let s = 0;
      for (let i = 0; i < n; i++) s = (s + f(next())) % 9973;
      return s;
    }
    run(2e7);`,
  generators: `
    function* range(n) { for (let i = 0; i < n; i++) yield i; }
    function* squares(xs) { for (const x of xs) yield (x % 100) * (x % 7); }
    function run(n) { let s = 0; for (const x of squares(range(n))) s += x; return s; }
    run(6e6);`,
  'map, filter and reduce': `
    const xs = Array.from({ length: 1e5 }, (_, i) => i % 17);
    let t = 0;
    for (let r = 0; r < 150; r++)
      t += xs
        .map((x) => x * 2)
        .filter((x) => x > 6)
        .reduce((a, b) => a + b, 0);
    t;`,
  strings: `
    function run(n) {
      const words = 'the quick brown fox jumps over the lazy dog'.split(' '),
        counts = {};
      let h = 0;
      for (let i = 0; i < n; i++) {
        const w = words[i % words.length];
        counts[w] = (counts[w] || 0) + 1;
        for (let j = 0; j < w.length; j++) h = (h * 31 + w.charCodeAt(j)) % 65521;
      }
      return h + counts.the;
    }
    run(5e6);`,
  'Map of counts': `
    function run(n) {
      const m = new Map();
      for (let i = 0; i < n; i++) { const k = (i * 31) % 5003; m.set(k, (m.get(k) ?? 0) + 1); }
      let best = 0;
      for (const [k, v] of m) best = Math.max(best, k * v);
      return best;
    }
    run(8e6);`,
  'small objects': `
    const add = (a, b) => ({ x: a.x + b.x, y: a.y + b.y });
    function run(n) {
      let p = { x: 0.5, y: 0 };
      const d = { x: 1, y: 0.25 };
      for (let i = 0; i < n; i++) p = add(p, d);
      return p.x;
    }
    run(3e7);`,
  'vector class': `
    class V { constructor(x, y) { this.x = x; this.y = y; } add(o) { return new V(this.x + o.x, this.y + o.y); } }
    function run(n) {
      let p = new V(0.5, 0);
      const d = new V(1, 0.25);
      for (let i = 0; i < n; i++) p = p.add(d);
      return p.x;
    }
    run(3e7);`,
  'class fields': `
    class Body {
      constructor(x, v) { this.x = x; this.v = v; }
      step(dt) { this.v -= this.x * dt; this.x += this.v * dt; }
    }
    const bodies = Array.from({ length: 1000 }, (_, i) => new Body(i * 0.1, 0));
    function run(n) { for (let t = 0; t < n; t++) for (const b of bodies) b.step(0.01); return bodies[5].x; }
    run(6e4);`,
  'n-body': `
    class Body {
      constructor(i) { this.x = Math.cos(i); this.y = Math.sin(i * 2); this.vx = 0; this.vy = 0; this.m = 1 + i; }
    }
    function advance(bs, dt) {
      for (let i = 0; i < bs.length; i++) {
        const a = bs[i];
        for (let j = i + 1; j < bs.length; j++) {
          const b = bs[j],
            dx = a.x - b.x,
            dy = a.y - b.y,
            d2 = dx * dx + dy * dy + 0.01,
            k = dt / (d2 * Math.sqrt(d2));
          a.vx -= dx * b.m * k;
          a.vy -= dy * b.m * k;
          b.vx += dx * a.m * k;
          b.vy += dy * a.m * k;
        }
      }
      for (const b of bs) { b.x += dt * b.vx; b.y += dt * b.vy; }
    }
    const bs = Array.from({ length: 8 }, (_, i) => new Body(i));
    for (let t = 0; t < 1e6; t++) advance(bs, 0.001);
    bs[0].x;`,
  'tree of objects': `
    function make(d) { return d === 0 ? { l: null, r: null, v: 1 } : { l: make(d - 1), r: make(d - 1), v: d }; }
    function total(t) { return t.l === null ? t.v : t.v + total(t.l) + total(t.r); }
    let s = 0;
    for (let i = 0; i < 400; i++) s += total(make(14));
    s;`,
  'table in lists': `
    function lcs(a, b) {
      const t = Array.from({ length: a.length + 1 }, () => new Array(b.length + 1).fill(0));
      for (let i = 1; i <= a.length; i++)
        for (let j = 1; j <= b.length; j++)
          t[i][j] = a[i - 1] === b[j - 1] ? t[i - 1][j - 1] + 1 : Math.max(t[i - 1][j], t[i][j - 1]);
      return t[a.length][b.length];
    }
    const w = (k) => Array.from({ length: 2000 }, (_, i) => (i * k) % 13);
    let z = 0;
    for (let r = 0; r < 6; r++) z += lcs(w(7), w(5));
    z;`,
  'product of nested lists': `
    function product(a, b) {
      const n = a.length,
        c = [];
      for (let i = 0; i < n; i++) {
        const row = [];
        for (let j = 0; j < n; j++) { let s = 0; for (let k = 0; k < n; k++) s += a[i][k] * b[k][j]; row.push(s); }
        c.push(row);
      }
      return c;
    }
    const m = Array.from({ length: 200 }, (_, i) => Array.from({ length: 200 }, (_, j) => (i + j) / 7));
    let t = 0;
    for (let r = 0; r < 10; r++) t += product(m, m)[3][4];
    t;`,
  quicksort: `
    function qs(a, lo, hi) {
      if (lo >= hi) return;
      const p = a[(lo + hi) >> 1];
      let i = lo,
        j = hi;
      while (i <= j) {
        while (a[i] < p) i++;
        while (a[j] > p) j--;
        if (i <= j) { const t = a[i]; a[i] = a[j]; a[j] = t; i++; j--; }
      }
      qs(a, lo, j);
      qs(a, i, hi);
    }
    let seed = 1;
    const a = Array.from({ length: 2e6 }, () => (seed = (seed * 16807) % 2147483647) / 7);
    qs(a, 0, a.length - 1);
    a[5];`,
  'binary heap': `
    class Heap {
      items = [];
      push(x) {
        const a = this.items;
        let i = a.length;
        a.push(x);
        while (i > 0) { const p = (i - 1) >> 1; if (a[p] <= a[i]) break; [a[p], a[i]] = [a[i], a[p]]; i = p; }
      }
      pop() {
        const a = this.items,
          top = a[0],
          last = a.pop();
        if (a.length) {
          a[0] = last;
          let i = 0;
          for (;;) {
            let c = 2 * i + 1;
            if (c >= a.length) break;
            if (c + 1 < a.length && a[c + 1] < a[c]) c++;
            if (a[i] <= a[c]) break;
            const t = a[i];
            a[i] = a[c];
            a[c] = t;
            i = c;
          }
        }
        return top;
      }
    }
    function run(n) {
      const h = new Heap();
      let s = 0;
      for (let i = 0; i < n; i++) { h.push((i * 7919) % 10007); if (i >= 1000) s += h.pop(); }
      return s;
    }
    run(2e6);`,
  'flood fill': `
    function flood(n) {
      const dist = new Array(n * n).fill(-1),
        queue = [[0, 0]];
      dist[0] = 0;
      while (queue.length) {
        const [x, y] = queue.pop();
        for (const [dx, dy] of [
          [1, 0],
          [0, 1],
          [-1, 0],
          [0, -1],
        ]) {
          const u = x + dx,
            v = y + dy;
          if (u < 0 || v < 0 || u >= n || v >= n || dist[u * n + v] >= 0) continue;
          dist[u * n + v] = dist[x * n + y] + 1;
          queue.push([u, v]);
        }
      }
      return dist[n * n - 1];
    }
    let t = 0;
    for (let r = 0; r < 20; r++) t += flood(300);
    t;`,
  'stencil at top level': `
    const n = 500;
    let u = new Float64Array(n * n),
      v = new Float64Array(n * n);
    u[n * 250 + 250] = 1e6;
    for (let t = 0; t < 300; t++) {
      for (let i = 1; i < n - 1; i++)
        for (let j = 1; j < n - 1; j++)
          v[i * n + j] = 0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[i * n + j - n] + u[i * n + j + n]);
      [u, v] = [v, u];
    }
    u[n * 250 + 250];`,
  'matrix class': `
    class Matrix {
      constructor(n) { this.n = n; this.data = new Float64Array(n * n); }
      get(i, j) { return this.data[i * this.n + j]; }
      set(i, j, value) { this.data[i * this.n + j] = value; }
      times(other) {
        const m = new Matrix(this.n);
        for (let i = 0; i < this.n; i++)
          for (let j = 0; j < this.n; j++) {
            let s = 0;
            for (let k = 0; k < this.n; k++) s += this.get(i, k) * other.get(k, j);
            m.set(i, j, s);
          }
        return m;
      }
    }
    const a = new Matrix(250);
    a.data.fill(0.5);
    let t = 0;
    for (let r = 0; r < 6; r++) t += a.times(a).get(1, 1);
    t;`,
  'particles in short lists': `
    const ps = Array.from({ length: 1000 }, (_, i) => ({ pos: [i, 0], vel: [1, 0.5] }));
    const step = (dt) =>
      ps.forEach((p) => {
        p.vel[1] -= 9.8 * dt;
        p.pos[0] += p.vel[0] * dt;
        p.pos[1] += p.vel[1] * dt;
        if (p.pos[1] < 0) p.vel[1] *= -0.9;
      });
    for (let t = 0; t < 2e4; t++) step(0.001);
    ps[3].pos[0];`,
  'bubble sort': `
    function sort(s) {
      for (let i = 0; i < s.xs.length; i++)
        for (let j = 0; j + 1 < s.xs.length - i; j++)
          if (s.xs[j] > s.xs[j + 1]) [s.xs[j], s.xs[j + 1]] = [s.xs[j + 1], s.xs[j]];
      return s.xs[3];
    }
    sort({ xs: Array.from({ length: 9000 }, (_, i) => (i * 7919) % 10007) });`,
};
