// For code that includes this path. New code includes smfit/rank.hpp.
#pragma once

#include "smfit/rank.hpp"
