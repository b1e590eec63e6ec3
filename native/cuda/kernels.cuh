// What generated kernels build on, after the files of native/scalar. NVRTC compiles this.

namespace cupola {

// A run of elements that one instruction loads or stores.
template <class T, int N>
struct alignas(sizeof(T) * N) Pack {
  T lane[N];
};

// Any byte but zero is true.
template <class T>
inline T canonical(T x) {
  return x;
}
struct Byte {
  uint8 value;
  Byte() = default;
  Byte(bool x) : value(x) {}
};
inline bool canonical(Byte x) { return x.value != 0; }

// Holding the address within its array keeps a wrong index from reading anything else.
template <class Stored>
inline auto load(int64 address, int64 low, int64 high) {
  return canonical(*reinterpret_cast<const Stored*>(address < low ? low : address > high ? high : address));
}

// Divides numbers below 2^31 by a length that the host has turned into a multiplier and a shift.
struct Divisor {
  uint32 multiplier, shift;
};
inline uint32 operator/(uint32 n, Divisor by) { return (__umulhi(n, by.multiplier) + n) >> by.shift; }

constexpr uint32 whole_warp = 0xffffffffu;

// Passes a value of any type between lanes, a word at a time. Every lane of the warp calls this.
template <class T, class Exchange>
inline T shuffle_words(T x, Exchange exchange) {
  uint32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &x, sizeof(T));
  for (uint32& word : words) word = exchange(word);
  memcpy(&x, words, sizeof(T));
  return x;
}
template <class T>
inline T shuffle_down(T x, int distance) {
  return shuffle_words(x, [=](uint32 word) { return __shfl_down_sync(whole_warp, word, distance); });
}

// A partial result of argmax or argmin. A negative position means that nothing has been seen.
template <class T>
struct Ranked {
  T value;
  int64 position;
};

template <bool Largest, class T>
inline Ranked<T> better(Ranked<T> a, Ranked<T> b) {
  if (a.position < 0 || b.position < 0) return a.position < 0 ? b : a;
  if (op::displaces<Largest>(b.value, a.value)) return b;
  if (op::displaces<Largest>(a.value, b.value)) return a;
  return a.position < b.position ? a : b;
}

constexpr int block_size = 256;

// Folds each group of `lanes` neighbouring threads into its first. Every thread of the block calls this.
template <class T, class Combine>
inline T fold_neighbours(T x, int lanes, Combine combine) {
  for (int distance = (lanes < 32 ? lanes : 32) / 2; distance > 0; distance /= 2) {
    x = combine(x, shuffle_down(x, distance));
  }
  if (lanes <= 32) return x;
  __shared__ T of_warp[block_size / 32];
  const int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) of_warp[warp] = x;
  __syncthreads();
  if (threadIdx.x % lanes == 0) {
    for (int i = 1; i < lanes / 32; i++) x = combine(x, of_warp[warp + i]);
  }
  __syncthreads();
  return x;
}

// The same, where a group's threads lie block_size / lanes apart.
template <class T, class Combine>
inline T fold_strided(T x, int lanes, Combine combine) {
  __shared__ T of_thread[block_size];
  for (int distance = block_size / 2; distance >= block_size / lanes; distance /= 2) {
    of_thread[threadIdx.x] = x;
    __syncthreads();
    if (int(threadIdx.x) < distance) x = combine(x, of_thread[threadIdx.x + distance]);
    __syncthreads();
  }
  return x;
}

}  // namespace cupola
