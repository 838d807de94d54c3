
#include "cli/measure/output.hpp"
#include "formats/binary/demangle.hpp"
#include "util/json.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

const char* basis_word(basis how) {
  constexpr const char* words[] = {"compared", "unchanged", "nothing to compare", "not covered"};
  return words[static_cast<int>(how)];
}

util::json problem_as_json(const measure::problem& problem) {
  const auto name_if = [&problem](bool is_kernel) {
    const bool fits = problem.difference && problem.difference->is_kernel == is_kernel;
    return fits ? util::json(binary::demangle(problem.difference->name)) : nullptr;
  };
  return util::json::object({{"gpu", util::json::spelled(problem.gpu)},
                             {"kernel", name_if(true)},
                             {"symbol", name_if(false)},
                             {"message", problem.message},
                             {"error", util::json::text_or_null(problem.compiler_output)}});
}

util::json check_as_json(const measure::source_check& check) {
  return util::json::object({{"source", check.file->name},
                             {"target", util::json::text_or_null(check.file->target)},
                             {"status", basis_word(check.how)},
                             {"problems", util::json::list(check.problems, problem_as_json)}});
}

void add_problem(util::page& out, const std::string& label, const measure::problem& problem) {
  std::string line = out.name(label) + ": " + problem.message;
  if (problem.difference) {
    line += std::string(problem.difference->is_kernel ? ", first in the kernel " : ", first in ") +
            out.name(binary::demangle(problem.difference->name));
  }
  out.add_item(line + (problem.compiler_output.empty() ? '.' : ':'));
  if (!problem.compiler_output.empty()) {
    out.add_code(problem.compiler_output);
  }
}

std::string tally_of(const std::vector<measure::source_check>& checks) {
  std::vector<std::string> parts;
  for (const basis how :
       {basis::compared, basis::unchanged, basis::nothing_to_compare, basis::not_covered}) {
    const std::size_t count =
        util::count_if(checks, [how](const auto& check) { return check.how == how; });
    if (count > 0) {
      parts.push_back(std::to_string(count) + (how == basis::nothing_to_compare ? " with " : " ") +
                      basis_word(how));
    }
  }
  return util::counted(checks.size(), "source") + ": " + util::join(parts, ", ") + '.';
}

}  // namespace

std::string as_json(const std::vector<measure::source_check>& checks) {
  return util::json::object({{"version", 1}, {"sources", util::json::list(checks, check_as_json)}})
      .document();
}

std::string as_text(const std::vector<measure::source_check>& checks, bool is_markdown,
                    const std::string& conclusion) {
  util::page out(is_markdown);
  for (const measure::source_check& check : checks) {
    for (const measure::problem& problem : check.problems) {
      add_problem(out, check.file->label, problem);
    }
  }
  out.add_paragraph(tally_of(checks) + ' ' + conclusion);
  return out.text();
}

}  // namespace smfit::cli
