// What the source of an ElementwiseKernel or a ReductionKernel builds on, under CuPy's names.
#pragma once

#include "cupola/float16.cuh"
#include "cupola/mixed_math.cuh"
#include "cupola/standard.cuh"
#include "cupy/complex.cuh"

#define CUDART_INF double(INFINITY)
#define CUDART_INF_F INFINITY
#define CUDART_NAN double(NAN)
#define CUDART_NAN_F NAN

// A kernel's argument: a number for each axis, and one more, since an array cannot be empty.
template <int N>
struct CAxes {
  ptrdiff_t of[N + 1];
};

// A position within a shape, whose size follows its lengths.
template <int N>
class CIndexer {
 public:
  static constexpr int ndim = N;
  typedef ptrdiff_t index_t[N + 1];

  explicit CIndexer(const CAxes<N>& shape) : shape_(shape) {}

  ptrdiff_t size() const { return shape_.of[N]; }
  const index_t& get() const { return index_; }
  void set(ptrdiff_t i) {
    for (int axis = N - 1; axis > 0; axis--) {
      // A GPU divides 32-bit numbers far faster.
      const ptrdiff_t outer = size() >> 31 ? i / shape_.of[axis] : unsigned(i) / unsigned(shape_.of[axis]);
      index_[axis] = i - outer * shape_.of[axis];
      i = outer;
    }
    index_[0] = i;
  }

  // The element at this position. The strides count bytes.
  template <class T>
  T& within(T* data, const CAxes<N>& strides) const {
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < N; axis++) offset += index_[axis] * strides.of[axis];
    return *(T*)((const char*)data + offset);
  }

 private:
  CAxes<N> shape_;
  index_t index_;
};

// A `raw` argument. A number indexes it in row-major order, and an array of numbers by axis.
template <class T, int N, bool IsPacked>
class CArray {
 public:
  static constexpr int ndim = N;

  CArray(T* data, const CAxes<N>& shape, const CAxes<N>& strides, const char* complaint)
      : data_(data), shape_(shape), strides_(strides), complaint_(complaint) {}

  ptrdiff_t size() const { return shape_.of[N]; }
  const ptrdiff_t* shape() const { return shape_.of; }
  const ptrdiff_t* strides() const { return strides_.of; }
  T* data() const { return data_; }

  T& operator[](ptrdiff_t i) const {
    check(i, size());
    if (IsPacked) return data_[i];
    CIndexer<N> position(shape_);
    position.set(i);
    return position.within(data_, strides_);
  }

  template <class Integer, size_t Length>
  T& operator[](const Integer (&index)[Length]) const {
    static_assert(Length >= N, "the index needs a number for each axis");
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < N; axis++) {
      check(index[axis], shape_.of[axis]);
      offset += index[axis] * strides_.of[axis];
    }
    return *(T*)((const char*)data_ + offset);
  }

 private:
  void check(ptrdiff_t i, ptrdiff_t length) const {
#ifdef __CUPOLA_VIRTUAL__
    if (i < 0 || i >= length) __cupola_fault(complaint_, i, length, 0);
#endif
  }

  T* data_;
  CAxes<N> shape_, strides_;
  const char* complaint_;
};
