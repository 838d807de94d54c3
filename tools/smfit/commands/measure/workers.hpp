// Does a job for each source, several at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace smfit::measure {

// Takes an index into the names, and says whether it is worth a line of progress.
using indexed_job = std::function<bool(std::size_t)>;

// The first exception stops the rest, and is thrown again. On SIGINT or SIGTERM the jobs unwind,
// which removes their temporary files, and then the signal ends the program.
void work_through(const std::vector<std::string>& names, unsigned threads, const indexed_job& job);

// A job calls it between its steps. It throws once the work is to stop.
void leave_if_stopped();

}  // namespace smfit::measure
