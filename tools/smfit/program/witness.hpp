// A witness is the C text in which cicc's front end writes down one pass's device code. Besides
// that code it holds types, strings and tables that only the host's code uses.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "program/tokens.hpp"

namespace smfit::program {

// Returns the names in a text that look like those that the front end makes up with a number, such
// as __T12 and __cuda_local_var_1_2_x.
std::unordered_set<token> names_that_look_made_up(std::string_view text);

class witness {
 public:
  // A name that the source spells is not one that the front end has made up. Names are read as if
  // they did not hold `module_id`. All arguments must outlast the witness.
  witness(std::string_view text, const std::unordered_set<token>& spelled, token module_id);

  // The tokens may be changed for others, but not added to.
  std::vector<declaration>& declarations() { return declarations_; }
  const std::vector<declaration>& declarations() const { return declarations_; }

  // Returns a digest of the functions and variables, in order, and of all that they reach. It
  // ignores the order of types, the spelling of C++ typedefs, and the numbers in made-up names.
  // `reached_names` receives the names that it comes across.
  std::string digest(std::vector<token>* reached_names = nullptr) const;
  // Returns the same for one function or variable.
  std::string digest_from(token name) const;
  // Returns the functions and variables that digest() starts from.
  std::vector<std::pair<token, const declaration*>> definitions() const;

  // Returns the declaration of a function that the witness does not define, or else null.
  const declaration* outside_function(token name) const;
  bool is_made_up(token name) const;

 private:
  enum class role : unsigned char {
    // The image has a root, or might have it.
    root,
    // These two count only if a root reaches them, and only the first has an order that counts.
    on_use,
    type,
  };
  struct meaning {
    std::vector<std::size_t> declarations;
    // An enumerator has its value, and an enum what decides its size.
    std::string summary;
    // A typedef of C++ has the tokens that it stands for.
    std::vector<token> alias;
    bool is_typedef = false;
  };
  class writer;

  role index(std::size_t place);
  bool index_enum(const declaration& code);
  bool index_typedef(std::size_t place);

  std::vector<declaration> declarations_;
  std::vector<role> roles_;
  std::unordered_map<token, meaning> meanings_;
  const std::unordered_set<token>& spelled_;
  token module_id_;
};

}  // namespace smfit::program
