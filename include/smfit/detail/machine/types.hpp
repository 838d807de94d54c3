// For code that includes this path. New code includes smfit/machine.hpp.
#pragma once

#include "smfit/image.hpp"
#include "smfit/machine.hpp"
