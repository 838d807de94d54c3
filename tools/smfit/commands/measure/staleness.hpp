// --check with a file: whether what it says of a source still holds.
#pragma once

#include "commands/measure/measured_file.hpp"
#include "commands/measure/probe.hpp"
#include "commands/measure/verdict.hpp"

namespace smfit::measure {

verdict check_against(const measured_file& measured, const source& file, probe& asked);

}  // namespace smfit::measure
