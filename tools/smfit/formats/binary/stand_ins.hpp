// Where `smfit compile --drop-repeats` leaves images out, it says so at the end of the name that
// each of the module's images has: "+smfit+8.9=8.6+9.0-virtual=8.0-virtual".
#pragma once

#include <string>
#include <vector>

#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

// The mark is empty if each image stands for itself.
std::string stand_in_mark(const std::vector<image>& asked_for, const std::vector<image>& stand_ins);

// Returns the images that nvcc was asked for, sorted, as far as they or their stand-ins are there.
std::vector<image> codes_asked_for(const fatbin& module);

}  // namespace smfit::binary
