// The stand-in's streams, which its graphs share.
#pragma once

#include <memory>
#include <vector>

#include "standin.h"

namespace standin {

struct Task;

// Null and CU_STREAM_LEGACY name the current context's default stream. Any other must belong to that context.
CUstream_st& streamOf(CUstream stream);

}  // namespace standin

struct CUgraph_st {
  CUctx_st* context;
  std::vector<std::function<void()>> nodes = {};
  bool isStrict = false, isInvalidated = false;
};

struct CUstream_st {
  CUctx_st* context;
  bool isLegacy, isBlocking;
  bool isDestroyed = false;
  std::shared_ptr<standin::Task> last = nullptr;
  std::unique_ptr<CUgraph_st> capture = nullptr;
};
