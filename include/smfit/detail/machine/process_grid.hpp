// For code that includes this path. New code includes smfit/process_grid.hpp.
#pragma once

#include "smfit/process_grid.hpp"
