"""The twins of programs.ts. `fuse` is `cupy.fuse()` or leaves its function alone."""

import importlib
import math


def scipy(xp, name):
    return importlib.import_module(("scipy." if xp.__name__ == "numpy" else "cupyx.scipy.") + name)


def root(n, degree):
    return round(n ** (1 / degree))


def stencil_2d(xp, draw, n, fuse):
    start = draw(root(n, 2), root(n, 2))
    average = fuse(lambda a, b, c, d: 0.25 * (a + b + c + d))

    def run():
        u = start.copy()
        for _ in range(10):
            u[1:-1, 1:-1] = average(u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:])
        return u

    return run


def stencil_3d(xp, draw, n, fuse):
    start = draw(root(n, 3), root(n, 3), root(n, 3))
    blend = fuse(lambda centre, a, b, c, d, e, f: 0.4 * centre + 0.1 * (a + b + c + d + e + f))

    def run():
        u, following = start.copy(), start.copy()
        for _ in range(10):
            following[1:-1, 1:-1, 1:-1] = blend(
                u[1:-1, 1:-1, 1:-1],
                u[:-2, 1:-1, 1:-1],
                u[2:, 1:-1, 1:-1],
                u[1:-1, :-2, 1:-1],
                u[1:-1, 2:, 1:-1],
                u[1:-1, 1:-1, :-2],
                u[1:-1, 1:-1, 2:],
            )
            u, following = following, u
        return u

    return run


def n_body(xp, draw, n, fuse):
    count = root(n / 3, 2)
    start, mass = draw(count, 3), draw(count)
    attraction = fuse(lambda mass, square: mass * (square + 0.01) ** -1.5)

    def run():
        x, v = start.copy(), xp.zeros_like(start)
        for _ in range(3):
            d = x[None, :, :] - x[:, None, :]
            pull = attraction(mass, xp.sum(d * d, 2))
            v += 0.001 * xp.sum(d * pull[..., None], 1)
            x += 0.001 * v
        return x

    return run


def softmax(xp, draw, n, fuse):
    scores = (10 * draw(n // 1000, 1000)).astype("float32")
    shifted_exp = fuse(lambda x, top: xp.exp(x - top))

    def run():
        e = shifted_exp(scores, scores.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    return run


def mlp(xp, draw, n, fuse):
    batch = n // 64
    x, y, first, second = draw(batch, 16), draw(batch, 4), draw(16, 64) - 0.5, draw(64, 4) - 0.5
    activate = fuse(lambda z, b: xp.tanh(z + b))
    through = fuse(lambda g, h: g * (1 - h * h))

    def run():
        w1, b1, w2 = first, xp.zeros(64), second
        for _ in range(3):
            h = activate(x @ w1, b1)
            error = (h @ w2 - y) / batch
            back = through(error @ w2.T, h)
            w2 = w2 - 0.1 * (h.T @ error)
            w1 = w1 - 0.1 * (x.T @ back)
            b1 = b1 - 0.1 * back.sum(0)
        return w1

    return run


def black_scholes(xp, draw, n, fuse):
    inputs = 10 + 40 * draw(n), 10 + 40 * draw(n), 0.25 + draw(n)
    erf = scipy(xp, "special").erf
    rate, sigma, root2 = 0.02, 0.3, math.sqrt(2)

    @fuse
    def call(price, strike, years):
        spread = sigma * xp.sqrt(years)
        d1 = (xp.log(price / strike) + (rate + 0.5 * sigma * sigma) * years) / spread
        d2 = d1 - spread
        return price * 0.5 * (1 + erf(d1 / root2)) - strike * xp.exp(-rate * years) * 0.5 * (1 + erf(d2 / root2))

    return lambda: call(*inputs)


def great_circle(xp, draw, n, fuse):
    inputs = 3 * draw(n) - 1.5, 6 * draw(n), 3 * draw(n) - 1.5, 6 * draw(n)

    @fuse
    def distance(lat1, lon1, lat2, lon2):
        h = xp.sin((lat2 - lat1) / 2) ** 2 + xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
        return 2 * 6371 * xp.arcsin(xp.sqrt(h))

    return lambda: distance(*inputs)


def k_means(xp, draw, n, fuse):
    k, dimensions = 8, 4
    points = draw(n // (k * dimensions), dimensions)
    squares = fuse(lambda a, b: (a - b) ** 2)

    def run():
        centres = points[:k]
        for _ in range(5):
            labels = xp.sum(squares(points[:, None, :], centres), 2).argmin(1)
            totals = [xp.bincount(labels, weights=points[:, d], minlength=k) for d in range(dimensions)]
            centres = xp.stack(totals, 1) / xp.bincount(labels, minlength=k)[:, None]
        return centres

    return run


def mandelbrot(xp, draw, n, fuse):
    side = root(n / 4, 2)
    c = xp.linspace(-2, 0.5, side) + 1j * xp.linspace(-1.25, 1.25, side)[:, None]

    @fuse
    def advance(z, c):
        is_inside = xp.abs(z) <= 2
        return xp.where(is_inside, z * z + c, z), is_inside

    def run():
        z, counts = xp.zeros_like(c), xp.zeros(c.shape, "int32")
        for _ in range(20):
            z, is_inside = advance(z, c)
            counts += is_inside
        return counts

    return run


def kalman(xp, draw, n, fuse):
    batch = n // 64
    readings = draw(5, batch, 2, 1)
    F, H = xp.eye(4) + 0.1 * xp.eye(4, k=2), xp.eye(2, 4)
    Q, R = 0.01 * xp.eye(4), 0.5 * xp.eye(2)

    def run():
        x, P = xp.zeros((batch, 4, 1)), xp.tile(xp.eye(4), (batch, 1, 1))
        for z in readings:
            x = F @ x
            P = F @ P @ F.T + Q
            K = P @ H.T @ xp.linalg.inv(H @ P @ H.T + R)
            x = x + K @ (z - H @ x)
            P = P - K @ H @ P
        return x

    return run


def fft_filter(xp, draw, n, fuse):
    length = 4096
    signals = draw(math.ceil(n / length), length)
    taper = fuse(lambda x, mean, window: (x - mean) * window)

    def run():
        spectra = xp.fft.rfft(taper(signals, signals.mean(axis=1, keepdims=True), xp.hanning(length)))
        gain = 1 / xp.sqrt(1 + (xp.fft.rfftfreq(length) / 0.1) ** 8)
        return xp.fft.irfft(spectra * gain)

    return run


def state_vector(xp, draw, n, fuse):
    qubits = int(math.log2(n / 2))
    start = draw(2**qubits) + 1j * draw(2**qubits)
    mix = fuse(lambda c, a, s, b: c * a + s * b)

    def run():
        state = start
        for qubit in range(qubits):
            c, s = math.cos(0.1 * qubit + 0.1), -1j * math.sin(0.1 * qubit + 0.1)
            pairs = state.reshape(-1, 2, 2**qubit)
            following = xp.empty_like(pairs)
            following[:, 0] = mix(c, pairs[:, 0], s, pairs[:, 1])
            following[:, 1] = mix(s, pairs[:, 0], c, pairs[:, 1])
            state = following.reshape(-1)
        return xp.abs(state) ** 2

    return run
