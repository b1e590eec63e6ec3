// The blocks and tiles of NVIDIA's header of this name, for the runner.
#pragma once

namespace cooperative_groups {

struct thread_block {
  // The caller's line tells one barrier from another.
  void sync(int line = __builtin_LINE()) const { runner::here.barrier(-line, false); }
  unsigned num_threads() const { return blockDim.x * blockDim.y * blockDim.z; }
  unsigned size() const { return num_threads(); }
  unsigned thread_rank() const { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  dim3 group_index() const { return blockIdx; }
  dim3 thread_index() const { return threadIdx; }
  dim3 dim_threads() const { return blockDim; }
  dim3 group_dim() const { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }
inline void sync(thread_block block, int line = __builtin_LINE()) { block.sync(line); }

template <unsigned Size, class Parent = void>
class thread_block_tile {
 public:
  static_assert(Size <= 32 && (Size & (Size - 1)) == 0, "a tile on a virtual device is a power of two, up to 32");

  void sync() const { __syncwarp(mask()); }
  static constexpr unsigned num_threads() { return Size; }
  static constexpr unsigned size() { return Size; }
  unsigned thread_rank() const { return runner::lane() % Size; }
  unsigned meta_group_rank() const { return thread_block().thread_rank() / Size; }
  unsigned meta_group_size() const { return (thread_block().size() + Size - 1) / Size; }

  template <class T>
  T shfl(T value, int source) const {
    return __shfl_sync(mask(), value, source, Size);
  }
  template <class T>
  T shfl_down(T value, unsigned delta) const {
    return __shfl_down_sync(mask(), value, delta, Size);
  }
  template <class T>
  T shfl_up(T value, unsigned delta) const {
    return __shfl_up_sync(mask(), value, delta, Size);
  }
  template <class T>
  T shfl_xor(T value, int flip) const {
    return __shfl_xor_sync(mask(), value, flip, Size);
  }
  int any(int predicate) const { return __any_sync(mask(), predicate); }
  int all(int predicate) const { return __all_sync(mask(), predicate); }
  unsigned ballot(int predicate) const { return __ballot_sync(mask(), predicate) >> firstLane(); }

 private:
  static unsigned firstLane() { return runner::lane() / Size * Size; }
  static unsigned mask() { return ~0u >> (32 - Size) << firstLane(); }
};

template <unsigned Size>
inline thread_block_tile<Size> tiled_partition(thread_block) {
  return {};
}

}  // namespace cooperative_groups
