// Runs a grid block by block. One fiber runs threads back to back until one of them has to wait, so a
// kernel with no barrier and no shuffle costs no switches.
#include <algorithm>
#include <deque>

#include "cpu/runner/fiber.h"
#include "cpu/runner/runner.h"

namespace runner {
namespace {

constexpr unsigned warpSize = 32;

class BlockRunner {
 public:
  void run(const Entry& entry, Context& context, void** arguments) {
    entry_ = &entry;
    context_ = &context;
    arguments_ = arguments;
    context.barrier = [] { instance().wait(State::atBarrier); };
    context.exchange = [](unsigned mask, unsigned long long value) { return instance().exchange(mask, value); };
    const Dim3 size = context.blockSize;
    threads_.resize(size.x * size.y * size.z);
    received_.resize((threads_.size() + warpSize - 1) / warpSize * warpSize);
    unstarted_ = finished_ = 0;
    for (size_t used = 0; unstarted_ < threads_.size(); used++) {
      if (used == fibers_.size()) fibers_.emplace_back();
      fiber_ = &fibers_[used];
      fiber_->start([] { instance().startThreads(); });
    }
    while (finished_ < threads_.size()) {
      if (!releaseWarps()) releaseBarrier();
    }
  }

  static BlockRunner& instance() {
    static thread_local BlockRunner runner;
    return runner;
  }

 private:
  enum class State { running, atBarrier, atExchange, finished };

  struct Thread {
    State state;
    Fiber* fiber;
    unsigned mask;
    unsigned long long offer;
  };

  void enter(unsigned index) {
    const Dim3 size = context_->blockSize;
    current_ = index;
    context_->thread =
        index < size.x ? Dim3{index, 0, 0} : Dim3{index % size.x, index / size.x % size.y, index / size.x / size.y};
  }

  void startThreads() {
    while (unstarted_ < threads_.size()) {
      const unsigned index = unstarted_++;
      threads_[index] = {State::running, fiber_, 0, 0};
      enter(index);
      entry_->call(arguments_);
      threads_[index].state = State::finished;
      finished_++;
    }
    fiber_->suspend();
  }

  void wait(State state) {
    threads_[current_].state = state;
    fiber_->suspend();
  }

  const unsigned long long* exchange(unsigned mask, unsigned long long value) {
    threads_[current_].mask = mask;
    threads_[current_].offer = value;
    wait(State::atExchange);
    return &received_[current_ / warpSize * warpSize];
  }

  void resume(unsigned index) {
    enter(index);
    threads_[index].state = State::running;
    fiber_ = threads_[index].fiber;
    fiber_->resume();
  }

  // Lets each group of lanes that has gathered go on. Lanes that have exited need not arrive.
  bool releaseWarps() {
    bool released = false;
    for (unsigned index = 0; index < threads_.size(); index++) {
      if (threads_[index].state != State::atExchange) continue;
      const unsigned first = index / warpSize * warpSize, mask = threads_[index].mask;
      const unsigned lanes = std::min<unsigned>(warpSize, threads_.size() - first);
      unsigned present = 0, missing = 0;
      for (unsigned lane = 0; lane < lanes; lane++) {
        const Thread& other = threads_[first + lane];
        if (!(mask >> lane & 1) || other.state == State::finished) continue;
        (other.state == State::atExchange && other.mask == mask ? present : missing) |= 1u << lane;
      }
      if (missing || !(present >> (index - first) & 1)) continue;
      for (unsigned lane = 0; lane < warpSize; lane++) {
        received_[first + lane] = present >> lane & 1 ? threads_[first + lane].offer : ~0ull;
      }
      for (unsigned lane = 0; lane < lanes; lane++) {
        if (present >> lane & 1) resume(first + lane);
      }
      released = true;
    }
    return released;
  }

  void releaseBarrier() {
    for (unsigned index = 0; index < threads_.size(); index++) {
      if (threads_[index].state == State::atBarrier) continue;
      enter(index);
      throw Divergence(describePosition(*context_) +
                       (threads_[index].state == State::finished
                            ? " ended without reaching a barrier at which other threads wait"
                            : " waits in a warp function that not all lanes of its mask reach"));
    }
    // The order differs from the first one, which shows up some missing barriers.
    for (unsigned index = threads_.size(); index-- > 0;) resume(index);
  }

  const Entry* entry_ = nullptr;
  Context* context_ = nullptr;
  void** arguments_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<unsigned long long> received_;
  std::deque<Fiber> fibers_;
  Fiber* fiber_ = nullptr;
  unsigned unstarted_ = 0, finished_ = 0, current_ = 0;
};

std::string describe(Dim3 d) {
  return "(" + std::to_string(d.x) + ", " + std::to_string(d.y) + ", " + std::to_string(d.z) + ")";
}

}  // namespace

std::string describePosition(const Context& context) {
  return "thread " + describe(context.thread) + " of block " + describe(context.block);
}

void run(const Entry& entry, Dim3 grid, Dim3 block, void** arguments) {
  Context& context = *entry.context();
  context.gridSize = grid;
  context.blockSize = block;
  // Hardware promises no order of blocks, so none is run in the obvious one.
  for (unsigned z = grid.z; z-- > 0;) {
    for (unsigned y = grid.y; y-- > 0;) {
      for (unsigned x = grid.x; x-- > 0;) {
        context.block = {x, y, z};
        BlockRunner::instance().run(entry, context, arguments);
      }
    }
  }
}

}  // namespace runner
