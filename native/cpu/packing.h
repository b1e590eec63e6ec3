// Copies between strided blocks and packed ones.
#pragma once

#include "cpu/loops.h"

namespace cpu {

// An item size of zero makes each element its own address, as int64.
void pack(void* to, Index from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize);
void unpack(Index to, const void* from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize);

}  // namespace cpu
