// A stable merge sort of rows, after algorithms.cuh. Blocks sort tiles in shared memory. Each further pass
// merges pairs of runs, a tile of the result to a block, so global memory is only ever swept in order.

namespace cupola {

// The elements that a thread holds. An odd number puts the shares of a warp's lanes on different banks.
constexpr int sort_share = 9;
constexpr int sort_tile = sort_share * block_size;

// How many of the first `taken` elements of the merge of a and b come from a, which wins ties.
template <class T, class Index>
inline Index merge_split(const T* a, Index a_count, const T* b, Index b_count, Index taken) {
  Index low = taken - smaller(taken, b_count);
  for (Index high = smaller(taken, a_count); low < high;) {
    const Index probe = (low + high) / 2;
    if (sorts_before(b[taken - probe - 1], a[probe])) high = probe;
    else low = probe + 1;
  }
  return low;
}

// A thread's elements, which stay in registers because every loop over them is unrolled.
template <class T>
struct Share {
  T key[sort_share] = {};
  int from[sort_share] = {};

  // Takes the elements from `first` on, of the merge of keys[start, middle) and keys[middle, end).
  void merge(const T* keys, int start, int middle, int end, int first) {
    if (first >= end) return;
    int a = start + merge_split(keys + start, middle - start, keys + middle, end - middle, first - start);
    int b = middle + first - a;
    T head_a = keys[smaller(a, end - 1)], head_b = keys[smaller(b, end - 1)];
#pragma unroll
    for (int k = 0; k < sort_share; k++) {
      const bool takes_b = b < end && (a >= middle || sorts_before(head_b, head_a));
      key[k] = head_a;
      if (takes_b) key[k] = head_b;
      from[k] = smaller(takes_b ? b++ : a++, end - 1);
      const T next = keys[smaller(takes_b ? b : a, end - 1)];
      if (takes_b) head_b = next;
      else head_a = next;
    }
  }

  // Sorts the first `count` by swapping neighbours, which keeps equals in their order.
  void sort(int count) {
#pragma unroll
    for (int round = 0; round < sort_share; round++) {
#pragma unroll
      for (int k = round % 2; k + 1 < sort_share; k += 2) {
        if (k + 1 < count && sorts_before(key[k + 1], key[k])) {
          const T larger = key[k];
          const int its_origin = from[k];
          key[k] = key[k + 1], from[k] = from[k + 1];
          key[k + 1] = larger, from[k + 1] = its_origin;
        }
      }
    }
  }

  // Replaces the thread's part of a tile, once the whole block has read what it needs. All threads call this.
  void publish(T* keys, uint16* origins, int first, bool with_origins) const {
    __syncthreads();
#pragma unroll
    for (int k = 0; k < sort_share; k++) {
      keys[first + k] = key[k];
      if (with_origins) origins[first + k] = uint16(from[k]);
    }
    __syncthreads();
  }
};

// Sets to[i] = load(i) at every `lanes`-th place below `count`, which is at most `lanes` shares. The loads go out
// together.
template <class T, class Loader>
inline void copy_striped(int lane, int lanes, int count, T* to, Loader load) {
  T x[sort_share] = {};
#pragma unroll
  for (int k = 0; k < sort_share; k++) {
    if (lane + k * lanes < count) x[k] = load(lane + k * lanes);
  }
#pragma unroll
  for (int k = 0; k < sort_share; k++) {
    if (lane + k * lanes < count) to[lane + k * lanes] = x[k];
  }
}

// Each group of `lanes` threads, a power of two, sorts one piece of a row. So short rows share a block.
template <class T>
inline void sort_tiles(const T* in, T* out, int64* positions, int64 rows, int64 n, int lanes) {
  __shared__ T all_keys[sort_tile];
  __shared__ uint16 all_origins[sort_tile];
  const int span = lanes * sort_share, groups = block_size / lanes;
  const int group = threadIdx.x / lanes, lane = threadIdx.x % lanes, first = lane * sort_share;
  T* const keys = all_keys + group * span;
  uint16* const origins = all_origins + group * span;
  const int64 pieces = (n + span - 1) / span;
  for (int64 lead = int64(blockIdx.x) * groups; lead < rows * pieces; lead += int64(gridDim.x) * groups) {
    const int64 job = lead + group, within = job % pieces * span, start = job / pieces * n + within;
    const int count = job < rows * pieces ? int(smaller<int64>(span, n - within)) : 0;
    copy_striped(lane, lanes, count, keys, [&](int i) { return in[start + i]; });
    __syncthreads();
    Share<T> share;
#pragma unroll
    for (int k = 0; k < sort_share; k++) {
      if (first + k < count) share.key[k] = keys[first + k];
      share.from[k] = first + k;
    }
    share.sort(count - first);
    share.publish(keys, origins, first, positions);
    for (int pair = 2; pair <= lanes; pair *= 2) {
      const int left = (lane & -pair) * sort_share, run = pair / 2 * sort_share;
      share.merge(keys, left, smaller(left + run, count), smaller(left + 2 * run, count), first);
      if (positions && first < count) {
#pragma unroll
        for (int k = 0; k < sort_share; k++) share.from[k] = origins[share.from[k]];
      }
      share.publish(keys, origins, first, positions);
    }
    copy_striped(lane, lanes, count, out + start, [&](int i) { return keys[i]; });
    if (positions) copy_striped(lane, lanes, count, positions + start, [&](int i) { return within + origins[i]; });
    __syncthreads();
  }
}

// A tile of a pass's result: where it begins in its row, and the two runs that it comes from.
struct MergeTile {
  int64 row, first, start, middle, end;

  MergeTile(int64 job, int64 tiles, int64 n, int64 run)
      : row(job / tiles * n),
        first(job % tiles * sort_tile),
        start(first - first % (2 * run)),
        middle(smaller(start + run, n)),
        end(smaller(middle + run, n)) {}
};

// For each tile, how much of the first run goes to the tiles before it.
template <class T>
inline void split_runs(const T* in, int64* splits, int64 rows, int64 n, int64 run) {
  const int64 tiles = (n + sort_tile - 1) / sort_tile;
  for_each_item(rows * tiles, [&](int64 job) {
    const MergeTile t(job, tiles, n, run);
    const T* keys = in + t.row;
    splits[job] = merge_split(keys + t.start, t.middle - t.start, keys + t.middle, t.end - t.middle, t.first - t.start);
  });
}

template <class T>
inline void merge_runs(const T* in, const int64* in_positions, T* out, int64* out_positions, const int64* splits,
                       int64 rows, int64 n, int64 run) {
  __shared__ T keys[sort_tile];
  __shared__ uint16 origins[sort_tile];
  const int64 tiles = (n + sort_tile - 1) / sort_tile;
  const int lane = threadIdx.x, first = lane * sort_share;
  for (int64 job = blockIdx.x; job < rows * tiles; job += gridDim.x) {
    const MergeTile t(job, tiles, n, run);
    const int count = int(smaller<int64>(sort_tile, t.end - t.first));
    const int64 before = splits[job];
    const int a_count = int((t.first + count == t.end ? t.middle - t.start : splits[job + 1]) - before);
    const int64 a = t.row + t.start + before, b = t.row + t.middle + (t.first - t.start - before), to = t.row + t.first;
    const auto source = [&](int i) { return i < a_count ? a + i : b + (i - a_count); };
    copy_striped(lane, block_size, count, keys, [&](int i) { return in[source(i)]; });
    __syncthreads();
    Share<T> share;
    share.merge(keys, 0, a_count, count, first);
    share.publish(keys, origins, first, out_positions);
    copy_striped(lane, block_size, count, out + to, [&](int i) { return keys[i]; });
    if (out_positions)
      copy_striped(lane, block_size, count, out_positions + to,
                   [&](int i) { return in_positions[source(origins[i])]; });
    __syncthreads();
  }
}

}  // namespace cupola
