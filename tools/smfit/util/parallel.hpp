#pragma once

#include <cstddef>
#include <functional>

namespace smfit::util {

// Calls `job` with each number below `count`. Jobs start in order, so one may wait for an earlier
// one. After an exception no more start, and that of the earliest job is thrown again.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& job);

}  // namespace smfit::util
