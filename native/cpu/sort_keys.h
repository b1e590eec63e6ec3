// A stable sort of items with unsigned keys, by distribution from the most significant end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/threads.h"

namespace cpu {

template <class Key>
struct Positioned {
  Key key;
  Index position;
};

template <class Key>
Key keyOf(Key key) {
  return key;
}
template <class Key>
Key keyOf(const Positioned<Key>& item) {
  return item.key;
}

inline int bitLength(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

// Longer rows are cut into buckets first, so that the rest of the work stays in the cache.
constexpr Index cachedLength = 1 << 15;
constexpr Index insertionLength = 20;

template <class Item>
void insertionSort(Item* items, Index n) {
  for (Index i = 1; i < n; i++) {
    if (keyOf(items[i - 1]) <= keyOf(items[i])) continue;
    const Item item = items[i];
    Index at = i;
    do items[at] = items[at - 1];
    while (--at > 0 && keyOf(item) < keyOf(items[at - 1]));
    items[at] = item;
  }
}

// Moves larger items to the right with no branch to mispredict. `to` may be `from`.
template <class Item>
void bubble(const Item* from, Item* to, Index n) {
  Item larger = from[0];
  for (Index i = 1; i < n; i++) {
    const Item next = from[i];
    const uint64_t swaps = -uint64_t(keyOf(next) < keyOf(larger));
    if constexpr (std::is_integral_v<Item>) {
      to[i - 1] = std::min(larger, next);
      larger = std::max(larger, next);
    } else {
      const auto key = decltype(next.key)((next.key ^ larger.key) & swaps);
      const Index position = (next.position ^ larger.position) & swaps;
      to[i - 1] = {decltype(key)(larger.key ^ key), larger.position ^ position};
      larger = {decltype(key)(next.key ^ key), next.position ^ position};
    }
  }
  to[n - 1] = larger;
}

// Spreads the keys' range over about as many buckets as there are items, which leaves them nearly in order.
template <class Item>
void sortInPlace(Item* items, Item* spare, Index n) {
  if (n <= insertionLength) return insertionSort(items, n);
  uint64_t least = keyOf(items[0]), greatest = least;
  for (Index i = 1; i < n; i++) {
    least = std::min<uint64_t>(least, keyOf(items[i]));
    greatest = std::max<uint64_t>(greatest, keyOf(items[i]));
  }
  if (least == greatest) return;
  const int bits = n <= cachedLength ? bitLength(n) + 1 : std::min(11, bitLength(n) - 11);
  const int shift = std::max(0, bitLength(greatest - least) - bits);
  const auto digit = [=](const Item& item) { return (keyOf(item) - least) >> shift; };
  const auto distribute = [&](auto zero) {
    std::vector<decltype(zero)> places(((greatest - least) >> shift) + 1);
    for (Index i = 0; i < n; i++) places[digit(items[i])]++;
    std::vector<std::pair<Index, Index>> crowded;
    Index total = 0;
    for (auto& place : places) {
      if (place > insertionLength && shift > 0) crowded.emplace_back(total, place);
      total += std::exchange(place, total);
    }
    for (Index i = 0; i < n; i++) spare[places[digit(items[i])]++] = items[i];
    return crowded;
  };
  for (const auto& [first, count] : n <= cachedLength ? distribute(uint16_t{}) : distribute(Index{}))
    sortInPlace(spare + first, items + first, count);
  bubble(spare, items, n);
  bubble(items, items, n);
  insertionSort(items, n);
}

// Cuts a long row into buckets of about equal size, from a sample. Each key of a bucket is below all of the next.
class Buckets {
 public:
  template <class Make>
  Buckets(Index n, Make make) {
    const Index step = std::max<Index>(16, n >> 15) | 1;
    std::vector<uint64_t> sample;
    for (Index i = 0; i < n; i += step) sample.push_back(keyOf(make(i)));
    const auto [least, greatest] = std::minmax_element(sample.begin(), sample.end());
    least_ = *least;
    greatest_ = *greatest;
    shift_ = std::max(0, bitLength(greatest_ - least_) - std::min(18, bitLength(n) - 3));
    table_.resize(cellOf(greatest_) + 1);
    for (const uint64_t key : sample) table_[cellOf(key)]++;
    const Index wanted = std::max<Index>(4096, n >> 9) / step;
    for (Index cell = 0, held = 0; cell < Index(table_.size()); cell++) {
      if (held >= wanted) count++, held = 0;
      held += std::exchange(table_[cell], count - 1);
    }
  }

  Index of(uint64_t key) const { return table_[cellOf(key)]; }

  Index count = 1;

 private:
  uint64_t cellOf(uint64_t key) const { return (std::min(std::max(key, least_), greatest_) - least_) >> shift_; }

  uint64_t least_, greatest_;
  int shift_;
  std::vector<uint16_t> table_;
};

// Sorts make(0) to make(n - 1) into `items`, and calls done(first, end) for each stretch as it is finished.
// If there are `ranks`, in rising order, only the stretches that hold one are sorted within themselves.
template <class Item, class Make, class Done>
void sortItems(Item* items, Index n, Index parts, const std::vector<Index>& ranks, const volatile int* stop, Make make,
               Done done) {
  const auto finish = [&](Index first, Index end, std::vector<Item>& spare) {
    const auto rank = std::lower_bound(ranks.begin(), ranks.end(), first);
    if (ranks.empty() || (rank != ranks.end() && *rank < end)) {
      if (end - first > std::max<Index>(insertionLength, spare.size())) spare.resize(end - first);
      sortInPlace(items + first, spare.data(), end - first);
    }
    done(first, end);
  };
  if (n <= cachedLength) {
    for (Index i = 0; i < n; i++) items[i] = make(i);
    std::vector<Item> spare;
    return finish(0, n, spare);
  }

  const Buckets buckets(n, make);
  std::vector<Index> places(parts * buckets.count), starts(buckets.count + 1, n);
  const auto forEachItem = [&](auto visit) {
    return parallelFor(parts, 1, stop, [&](Index part) {
      Index* const mine = &places[part * buckets.count];
      for (Index i = n * part / parts, end = n * (part + 1) / parts; i < end; i++) {
        const Item item = make(i);
        visit(mine[buckets.of(keyOf(item))], item);
      }
    });
  };
  if (!forEachItem([](Index& count, Item) { count++; })) return;
  for (Index bucket = 0, total = 0; bucket < buckets.count; bucket++) {
    starts[bucket] = total;
    for (Index part = 0; part < parts; part++) total += std::exchange(places[part * buckets.count + bucket], total);
  }
  const auto place = [items](Index& next, Item item) {
    __builtin_prefetch(reinterpret_cast<char*>(items + next) + 64, 1);
    items[next++] = item;
  };
  if (!forEachItem(place)) return;
  parallel(buckets.count, stop, [&](Tasks& tasks) {
    std::vector<Item> spare;
    for (Index bucket; tasks.take(bucket);) finish(starts[bucket], starts[bucket + 1], spare);
  });
}

}  // namespace cpu
