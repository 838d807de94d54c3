#include <algorithm>

#include "cli/measure/output.hpp"
#include "formats/binary/demangle.hpp"
#include "util/json.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using basis = measure::source_check::basis;

const char* basis_word(basis how) {
  switch (how) {
    case basis::compared:
      return "compared";
    case basis::unchanged:
      return "unchanged";
    case basis::not_covered:
      return "not covered";
    default:
      return "nothing to compare";
  }
}

util::json problem_as_json(const measure::problem& found) {
  const auto name_if = [&found](bool is_kernel) {
    const bool fits = found.difference && found.difference->is_kernel == is_kernel;
    return fits ? util::json(binary::demangle(found.difference->name)) : nullptr;
  };
  return util::json::object({{"gpu", found.gpu ? util::json(to_string(*found.gpu)) : nullptr},
                             {"kernel", name_if(true)},
                             {"symbol", name_if(false)},
                             {"message", found.message},
                             {"error", util::json::text_or_null(found.compiler_output)}});
}

std::string check_as_json(const std::vector<measure::source>& sources,
                          const std::vector<measure::source_check>& checks) {
  const auto spell = [&](const measure::source& file) {
    const measure::source_check& found = checks[static_cast<std::size_t>(&file - sources.data())];
    return util::json::object({{"source", file.name},
                               {"target", util::json::text_or_null(file.target)},
                               {"status", basis_word(found.how)},
                               {"problems", util::json::list(found.problems, problem_as_json)}});
  };
  return util::json::object({{"version", 1}, {"sources", util::json::list(sources, spell)}})
      .document();
}

void add_problem(util::page& out, const std::string& label, const measure::problem& found) {
  std::string line = out.name(label) + ": " + found.message;
  if (found.difference) {
    line += std::string(found.difference->is_kernel ? ", first in the kernel " : ", first in ") +
            out.name(binary::demangle(found.difference->name));
  }
  out.add_item(line + (found.compiler_output.empty() ? '.' : ':'));
  if (!found.compiler_output.empty()) {
    out.add_code(found.compiler_output);
  }
}

std::string tally_of(const std::vector<measure::source_check>& checks) {
  std::vector<std::string> parts;
  for (const basis how :
       {basis::compared, basis::unchanged, basis::nothing_to_compare, basis::not_covered}) {
    const auto count =
        std::count_if(checks.begin(), checks.end(),
                      [how](const measure::source_check& found) { return found.how == how; });
    if (count > 0) {
      parts.push_back(std::to_string(count) + (how == basis::nothing_to_compare ? " with " : " ") +
                      basis_word(how));
    }
  }
  return util::counted(checks.size(), "source") + ": " + util::join(parts, ", ") + '.';
}

}  // namespace

std::string check_as(format form, const std::vector<measure::source>& sources,
                     const std::vector<measure::source_check>& checks,
                     const std::string& conclusion) {
  if (form == format::json) {
    return check_as_json(sources, checks);
  }
  util::page out(form == format::markdown);
  const std::vector<std::string> labels = labels_of(sources);
  for (std::size_t at = 0; at < sources.size(); ++at) {
    for (const measure::problem& found : checks[at].problems) {
      add_problem(out, labels[at], found);
    }
  }
  out.add_paragraph(tally_of(checks) + ' ' + conclusion);
  return out.text();
}

}  // namespace smfit::cli
