// What a call of a function comes to, where its code leaves no doubt.
#pragma once

#include <unordered_map>

#include "formats/ptx/module.hpp"

namespace smfit::ptx {

class effects {
 public:
  explicit effects(const module& file) : file_(file) {}

  // Every path through it ends in a trap or a failed assertion, and none has a loop.
  bool always_traps(const symbol& function);
  bool calls_a_trap(const statement& step);
  // It writes nothing but its own stack, though it may trap.
  bool does_nothing(const symbol& function);

 private:
  bool every_path_traps(const std::vector<statement>& code);
  bool may_end_the_thread(const symbol& function);
  bool is_harmless(const statement& step);

  const module& file_;
  std::unordered_map<const symbol*, bool> traps_;
  std::unordered_map<const symbol*, bool> ends_;
  std::unordered_map<const symbol*, bool> idle_;
};

}  // namespace smfit::ptx
