// What an entry of --require asks for beyond its GPUs: a suffix, PTX, or the source of a cubin.
#pragma once

#include <string>
#include <vector>

#include "judgement/report.hpp"

namespace smfit::judgement {

// A sentence for each that the file lacks, or that a file cannot show.
std::vector<std::string> unmet_entries(const file_report& file, const std::vector<image>& entries,
                                       bool partial_will_do);

}  // namespace smfit::judgement
