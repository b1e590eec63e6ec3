// Stream capture and graphs. A graph holds addresses and nothing more, so memory that was freed under it faults.
#include <set>

#include "stream.h"

using namespace standin;

struct CUgraphExec_st {
  CUgraph_st graph;
};

static std::set<CUgraphExec> executables;

static void requireGraph(CUgraphExec executable) {
  require(executables.count(executable) && executable->graph.context == &current(), CUDA_ERROR_INVALID_VALUE,
          "this context has no such graph");
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  ENTRY({
    CUstream_st& stream = streamOf(handle);
    require(!stream.isLegacy, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the default stream cannot capture");
    require(!stream.capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is already capturing");
    stream.capture.reset(new CUgraph_st{stream.context, {}, mode != CU_STREAM_CAPTURE_MODE_RELAXED});
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  ENTRY({
    auto capture = std::move(streamOf(stream).capture);
    *graph = nullptr;
    require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    require(!capture->isInvalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "");
    *graph = capture.release();
    countLive(1);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTRY({
    delete graph;
    countLive(-1);
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  ENTRY({
    require(graph && graph->context == &current() && !flags, CUDA_ERROR_INVALID_VALUE, "a wrong graph, or flags");
    executables.insert(*executable = new CUgraphExec_st{*graph});
    countLive(1);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTRY({
    requireGraph(executable);
    for (const auto& node : executable->graph.nodes) enqueue(stream, node);
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  ENTRY({
    requireGraph(executable);
    require(!isCapturing(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the stream is capturing");
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTRY({
    require(executables.erase(executable), CUDA_ERROR_INVALID_VALUE, "no such graph");
    delete executable;
    countLive(-1);
  });
}
