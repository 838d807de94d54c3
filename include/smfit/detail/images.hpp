// For code that includes this path. New code includes smfit/image.hpp.
#pragma once

#include "smfit/image.hpp"
