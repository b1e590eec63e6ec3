#include "cpu/tiles.h"

#include <cstdlib>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace cpu {
namespace {

struct Wide {
  uint64_t parts[2];
};

template <class Visitor>
void withItemType(int itemsize, Visitor visit) {
  switch (itemsize) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    case 8: return visit(uint64_t{});
    default: return visit(Wide{});
  }
}

template <class T>
T& at(Index address) {
  return *reinterpret_cast<T*>(uintptr_t(address));
}

// Whether stepping along `axis` moves some operand less than stepping along `colAxis` does.
bool crossesLayout(const Program& program, int axis, int colAxis) {
  for (int i = 0; i < program.operandCount; i++) {
    const Operand& operand = program.operands[i];
    const Index near = std::abs(operand.strides[axis]), far = std::abs(operand.strides[colAxis]);
    if (operand.itemsize && near && near < far && near <= 32 && far >= 64) return true;
  }
  return false;
}

// How far ahead of a strip its operands are fetched.
constexpr Index prefetchBytes = 1024;

}  // namespace

int chooseRowAxis(const Program& program, int colAxis) {
  int best = 0;
  for (int d = program.ndim - 1; d > 1; d--) {
    if (d == colAxis || program.reduced[d]) continue;
    if (crossesLayout(program, d, colAxis)) return d;
    const bool tooSmall = program.shape[best] * program.shape[colAxis] < 64;
    if (best == 0 || (tooSmall && program.shape[d] > program.shape[best])) best = d;
  }
  return best;
}

Tiling::Tiling(const Program& program, int rowAxis, int colAxis)
    : program(program), rowAxis(rowAxis), colAxis(colAxis) {
  // A long map on one axis keeps only strips in the cache, so larger tiles just save set-up.
  const bool isLongMap = program.ndim == 3 && !program.reduced[2] && program.exceedsCaches();
  const Index capacity = program.tileCapacity() * (isLongMap ? 8 : 1);
  const Index height = program.shape[rowAxis], width = program.shape[colAxis];
  // A squarish tile uses whole cache lines of an operand that lies the other way.
  const bool square = crossesLayout(program, rowAxis, colAxis);
  cols = std::min(width, square ? capacity / std::min<Index>(height, 16) : capacity);
  rows = std::min(height, capacity / cols);
  for (int d = 0; d < program.ndim; d++) {
    steps_[d] = ceilDiv(program.shape[d], d == colAxis ? cols : d == rowAxis ? rows : 1);
    (program.reduced[d] ? reducedTiles : keptTiles) *= steps_[d];
  }
}

void Tiling::locate(Index kept, Index reduced, Tile& tile) const {
  tile.rows = rows;
  tile.cols = cols;
  tile.firstCol = 0;
  for (int i = 0; i < program.operandCount; i++) tile.address[i] = program.operands[i].address;
  for (int d = program.ndim - 1; d > 1; d--) {
    Index& rest = program.reduced[d] ? reduced : kept;
    Index first = rest;
    if (rest < steps_[d]) {
      rest = 0;
    } else {
      first %= steps_[d];
      rest /= steps_[d];
    }
    if (d == colAxis) {
      tile.firstCol = first *= cols;
      tile.cols = std::min(cols, program.shape[d] - first);
    } else if (d == rowAxis) {
      first *= rows;
      tile.rows = std::min(rows, program.shape[d] - first);
    }
    for (int i = 0; i < program.operandCount; i++) {
      tile.address[i] += first * program.operands[i].strides[d];
    }
  }
}

void pack(void* to, Index from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize) {
  if (itemsize == 0) {
    auto* out = static_cast<Index*>(to);
    for (Index r = 0; r < rows; r++) {
      for (Index c = 0; c < cols; c++) *out++ = from + r * rowStride + c * colStride;
    }
    return;
  }
  withItemType(itemsize, [&](auto item) {
    using T = decltype(item);
    T* out = static_cast<T*>(to);
    if (cols < 8 && rows > cols) {
      for (Index c = 0; c < cols; c++) {
        for (Index r = 0; r < rows; r++) out[r * cols + c] = at<T>(from + r * rowStride + c * colStride);
      }
      return;
    }
    for (Index r = 0; r < rows; r++, from += rowStride, out += cols) {
      if (colStride == sizeof(T)) std::memcpy(out, &at<T>(from), cols * sizeof(T));
      else if (colStride == 0) std::fill_n(out, cols, at<T>(from));
      else
        for (Index c = 0; c < cols; c++) out[c] = at<T>(from + c * colStride);
    }
  });
}

void unpack(Index to, const void* from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize) {
  withItemType(itemsize, [&](auto item) {
    using T = decltype(item);
    const T* in = static_cast<const T*>(from);
    for (Index r = 0; r < rows; r++, to += rowStride, in += cols) {
      if (colStride == sizeof(T) && cols >= 8) std::memmove(&at<T>(to), in, cols * sizeof(T));
      else
        for (Index c = 0; c < cols; c++) at<T>(to + c * colStride) = in[c];
    }
  });
}

Evaluator::Evaluator(const Tiling& tiling, int spareSlots) : tiling_(tiling), program_(tiling.program) {
  struct alignas(64) Line {
    char bytes[64];
  };
  static thread_local std::vector<Line> lines;
  // The extra line keeps slots from falling into the same cache sets.
  const Index linesPerSlot = ceilDiv(tiling.rows * tiling.cols * program_.widestItemsize, 64) + 1;
  const size_t needed = linesPerSlot * (program_.slotCount + spareSlots);
  if (lines.size() < needed) lines.resize(needed);
  // Over data that comes from memory, short strips let the processor fetch all operands at once.
  // Within the caches they would only add calls, and costly steps hide the fetches anyway.
  const Index stripBytes = program_.cost > 8 + 4 * program_.stepCount ? 1024 : 256;
  strip_ =
      program_.exceedsCaches() ? std::max<Index>(32, stripBytes / program_.widestItemsize) : program_.tileCapacity();
  slotBytes_ = linesPerSlot * 64;
  scratch_ = lines.data()->bytes;
  for (int i = 0; i < program_.operandCount; i++) held_[i].rows = 0;
}

bool Evaluator::isPacked(int i, const Tile& tile) const {
  const Operand& operand = program_.operands[i];
  return operand.itemsize && (tile.cols == 1 || operand.strides[tiling_.colAxis] == operand.itemsize) &&
         (tile.rows == 1 || operand.strides[tiling_.rowAxis] == tile.cols * operand.itemsize);
}

const void* Evaluator::evaluate(const Tile& tile, void* target, bool bypassCache) {
  // Where a slot's first strip lies, and how many bytes it moves on for each element.
  struct Cursor {
    char* start;
    Index advance;
    char* at(Index i) const { return start + i * advance; }
  } cursors[maxOperands + maxSteps], fetched[maxOperands];
  int fetchedCount = 0;

  for (int i = 1; i < program_.operandCount; i++) {
    const Operand& operand = program_.operands[i];
    const bool inPlace = isPacked(i, tile);
    cursors[i] = {inPlace ? &at<char>(tile.address[i]) : slot(i), operand.itemsize ? operand.itemsize : 8};
    if (!operand.strides[tiling_.rowAxis] && !operand.strides[tiling_.colAxis]) cursors[i].advance = 0;
    if (inPlace && program_.exceedsCaches()) fetched[fetchedCount++] = cursors[i];
    Held& held = held_[i];
    if (inPlace || (held.rows >= tile.rows && held.cols == tile.cols && held.address == tile.address[i])) continue;
    pack(slot(i), tile.address[i], tile.rows, tile.cols, operand.strides[tiling_.rowAxis],
         operand.strides[tiling_.colAxis], operand.itemsize);
    held = {tile.address[i], tile.rows, tile.cols};
  }
  if (program_.stepCount == 0) return cursors[program_.resultSlot].start;

  struct Call {
    MapLoop loop;
    Cursor out, a, b, c;
  } calls[maxSteps];
  for (int i = program_.operandCount; i < program_.slotCount; i++) cursors[i] = {slot(i), 0};
  for (int i = 0; i < program_.stepCount; i++) {
    const Step& step = program_.steps[i];
    calls[i] = {step.loop, cursors[step.out], cursors[step.in[0]], cursors[step.in[1]], cursors[step.in[2]]};
  }
  Call* const last = calls + program_.stepCount - 1;
  const Cursor result = {target ? static_cast<char*>(target) : slot(0), program_.resultItemsize};
  if (!bypassCache) last->out = result;

  const MapLoop stream = loops()[streamLoop].map;
  const Index count = tile.rows * tile.cols;
  for (Index i = 0; i < count; i += strip_) {
    const Index n = std::min(strip_, count - i);
    for (int k = 0; k < fetchedCount; k++) {
      const char* ahead = fetched[k].at(i) + prefetchBytes;
      for (Index line = 0; line < n * fetched[k].advance; line += 64) __builtin_prefetch(ahead + line);
    }
    for (const Call* call = calls; call <= last; call++) {
      call->loop(n, call->out.at(i), call->a.at(i), call->b.at(i), call->c.at(i));
    }
    if (bypassCache) stream(n * result.advance, result.at(i), last->out.start, nullptr, nullptr);
  }
  return result.start;
}

void fenceStores() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace cpu
