// What an entry of --require asks for beyond its GPUs. Each gives a sentence for what is lacking.
#pragma once

#include <string>
#include <vector>

#include "check/report.hpp"

namespace smfit::check {

// A project has its special code in a few modules, so one with the suffix is enough.
std::vector<std::string> unmet_suffixes(const std::vector<const file_report*>& files,
                                        const std::vector<image>& entries);

std::vector<std::string> unmet_ptx(const file_report& file, const std::vector<image>& entries,
                                   bool partial_will_do);

}  // namespace smfit::check
