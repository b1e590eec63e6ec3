// A CSR matrix, or its transpose, times a packed row-major matrix, as JavaScript describes it to either addon.
#pragma once

#include <cstdint>
#include <vector>

namespace sparse {

struct Product {
  explicit Product(const std::vector<int64_t>& fields)
      : isComplex(fields.at(0)),
        isDouble(fields.at(1)),
        transposed(fields.at(2)),
        rows(fields.at(3)),
        cols(fields.at(4)),
        count(fields.at(5)),
        width(fields.at(6)),
        indptr(reinterpret_cast<const int32_t*>(fields.at(7))),
        indices(reinterpret_cast<const int32_t*>(fields.at(8))),
        values(reinterpret_cast<const void*>(fields.at(9))),
        dense(reinterpret_cast<const void*>(fields.at(10))),
        out(reinterpret_cast<void*>(fields.at(11))) {}

  int64_t denseRows() const { return transposed ? rows : cols; }
  int64_t outRows() const { return transposed ? cols : rows; }

  bool isComplex, isDouble, transposed;
  // Of the matrix as it is stored; then its number of entries, and the columns of `dense` and `out`.
  int64_t rows, cols, count, width;
  const int32_t *indptr, *indices;
  const void *values, *dense;
  void* out;
};

}  // namespace sparse
