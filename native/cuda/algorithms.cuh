// The bodies of the kernels that are not generated, after kernels.cuh and scalar/order.h.

namespace cupola {

// Calls visit(i) for this thread's share of 0 to count - 1.
template <class Visitor>
inline void for_each_item(int64 count, Visitor visit) {
  for (int64 i = int64(blockIdx.x) * block_size + threadIdx.x; i < count; i += int64(gridDim.x) * block_size) visit(i);
}

inline int64 smaller(int64 a, int64 b) { return a < b ? a : b; }

// Over (outer, length, inner), a thread takes one chunk of one line. It writes either the chunk's total,
// or its running values, which start from the scanned total of the chunk before.
template <class T, class Combine>
inline void scan_chunks(const T* in, T* out, const T* carries, int64 outer, int64 length, int64 inner, int64 chunk,
                        bool totals_only, Combine combine) {
  const int64 chunks = (length + chunk - 1) / chunk;
  for_each_item(outer * chunks * inner, [&](int64 job) {
    const int64 part = job / inner % chunks, count = smaller(chunk, length - part * chunk);
    int64 at = (job / inner / chunks * length + part * chunk) * inner + job % inner;
    T total = carries && part > 0 ? combine(carries[job - inner], in[at]) : in[at];
    for (int64 i = 1;; i++) {
      if (!totals_only) out[at] = total;
      if (i == count) break;
      total = combine(total, in[at += inner]);
    }
    if (totals_only) out[job] = total;
  });
}

template <class T>
inline void atomic_add(T* to, T x) {
  if constexpr (is_complex<T>) atomicAdd(&to->re, x.re), atomicAdd(&to->im, x.im);
  else if constexpr (is_float<T>) atomicAdd(to, x);
  else atomicAdd(reinterpret_cast<wrapping<T>*>(to), wrapping<T>(x));
}

// For types of four or eight bytes.
template <class T, class Combine>
inline void atomic_combine(T* to, T x, Combine combine) {
  using Word = wrapping<T>;
  Word* word = reinterpret_cast<Word*>(to);
  for (Word seen = *word, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(word, assumed, from_bits<Word>(combine(from_bits<T>(assumed), x)));
  }
}

// Offsets outside [low, high] are skipped. With `order`, they are sorted, and it holds where each came
// from: the first thread of each run of equal offsets then stores the whole run, in its first order.
template <class T, class Store>
inline void scatter(char* base, int64 low, int64 high, const int64* offsets, const int64* order, const char* values,
                    int64 value_stride, int64 count, Store store) {
  for_each_item(count, [&](int64 i) {
    const int64 offset = offsets[i];
    if (offset < low || offset > high || (order && i > 0 && offsets[i - 1] == offset)) return;
    do
      store(reinterpret_cast<T*>(base + offset),
            *reinterpret_cast<const T*>(values + (order ? order[i] : i) * value_stride));
    while (order && ++i < count && offsets[i] == offset);
  });
}

// Where the bins fit, a block counts in shared memory and adds its counts to the zeroed result once.
template <class T>
inline void tally(const T* values, int64 count, const T* edges, uint64* out, int64 bins) {
  constexpr int shared_bins = 4096;
  __shared__ uint32 counts[shared_bins];
  const int64 own_bins = bins <= shared_bins ? bins : 0;
  for (int bin = threadIdx.x; bin < own_bins; bin += block_size) counts[bin] = 0;
  __syncthreads();
  for_each_item(count, [&](int64 i) {
    const T x = values[i];
    if (!(edges ? x >= edges[0] && x <= edges[bins] : x >= 0 && x < bins)) return;
    const int64 bin = edges ? insertion_point(edges + 1, bins - 1, x, true) : int64(x);
    if (own_bins) atomicAdd(counts + bin, 1u);
    else atomicAdd(out + bin, uint64(1));
  });
  __syncthreads();
  for (int bin = threadIdx.x; bin < own_bins; bin += block_size) {
    if (counts[bin]) atomicAdd(out + bin, uint64(counts[bin]));
  }
}

// A warp takes a chunk, 32 elements at a time, and its vote gives each true one its place.
inline void compact(const uint8* mask, int64 n, int64 chunk, const int64* ends, int64* out) {
  for_each_item((n + chunk - 1) / chunk * 32, [&](int64 job) {
    const int64 part = job / 32, end = smaller(n, (part + 1) * chunk);
    const int lane = job % 32;
    int64 next = part ? ends[part - 1] : 0;
    for (int64 first = part * chunk; first < end; first += 32) {
      const bool is_true = first + lane < end && mask[first + lane];
      const uint32 votes = __ballot_sync(0xffffffffu, is_true);
      if (is_true) out[next + __popc(votes & ((1u << lane) - 1))] = first + lane;
      next += __popc(votes);
    }
  });
}

constexpr int sort_chunk = 8;

// One pass of a stable merge sort of rows, in which a thread writes one chunk. With run 0 it sorts its own
// chunk. Otherwise it finds, by bisection, where its chunk starts in the merge of two runs, and merges on.
template <class T>
inline void sort_pass(const T* in, const int64* in_positions, T* out, int64* out_positions, int64 rows, int64 n,
                      int64 run) {
  const int64 chunks = (n + sort_chunk - 1) / sort_chunk;
  for_each_item(rows * chunks, [&](int64 job) {
    const int64 row = job / chunks * n, first = job % chunks * sort_chunk, count = smaller(sort_chunk, n - first);
    const auto emit = [&](int64 to, int64 from) {
      out[row + to] = in[row + from];
      if (out_positions) out_positions[row + to] = run ? in_positions[row + from] : from;
    };
    const T* keys = in + row;
    if (run == 0) {
      for (int64 i = first; i < first + count; i++) {
        int64 place = first;
        for (int64 j = first; j < first + count; j++)
          place += j < i ? !sorts_before(keys[i], keys[j]) : sorts_before(keys[j], keys[i]);
        emit(place, i);
      }
      return;
    }
    const int64 start = first / (2 * run) * (2 * run), middle = smaller(start + run, n), end = smaller(middle + run, n);
    int64 a = first - smaller(first - start, end - middle);
    for (int64 limit = smaller(first, middle); a < limit;) {
      const int64 probe = (a + limit) / 2;
      if (sorts_before(keys[middle + first - probe - 1], keys[probe])) limit = probe;
      else a = probe + 1;
    }
    int64 b = middle + first - a;
    for (int64 i = first; i < first + count; i++)
      emit(i, b < end && (a == middle || sorts_before(keys[b], keys[a])) ? b++ : a++);
  });
}

}  // namespace cupola
