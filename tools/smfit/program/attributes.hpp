// The witness leaves out some attributes that change the code, such as __cluster_dims__,
// __maxnreg__ and __grid_constant__, and it writes __int128 as `long long`. These are read from the
// preprocessed source instead.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "program/doubt.hpp"

namespace smfit::program {

// An unseen part is what the source must tell, since the witness does not.
struct unseen_part {
  std::string digest;
  std::optional<program::doubt> doubt;
};

// The digest covers each whole function or class that has an attribute or a pragma which is not
// known to be in the witness, or to be harmless.
unseen_part unseen_attributes(std::string_view source, std::string_view witness);

}  // namespace smfit::program
