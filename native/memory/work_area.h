// Holds the working memory of a call to what the host has left, as the system would promise more and then end the
// process.
#pragma once

namespace memory {

// From now on, the large blocks that this addon's code holds on the heap may grow by this much. Infinity lifts the
// limit.
void allowForWork(double bytes);

// Counts memory that does not come from the heap, or throws std::bad_alloc.
void claimForWork(double bytes);

}  // namespace memory
