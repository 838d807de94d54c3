
#include "cli/measure/declarations.hpp"
#include "cli/measure/output.hpp"
#include "measure/savings.hpp"
#include "util/json.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using util::json;

using util::spelled;

// Returns the cubins that a lower one stands in for.
std::vector<image> twins_in(const measure::survey& survey) {
  const measure::source& file = *survey.file;
  std::vector<image> twins;
  for (std::size_t at = 0; at < file.images.size(); ++at) {
    const image& code = file.images[at];
    if (code.kind == image_kind::cubin && survey.stand_ins[at].arch.gpu != code.arch.gpu) {
      twins.push_back(code);
    }
  }
  return twins;
}

json source_as_json(const measure::survey& survey) {
  const measure::source& file = *survey.file;
  return json::object(
      {{"source", file.name},
       {"path", file.path},
       {"target", json::text_or_null(file.target)},
       {"toolkit", file.toolkit},
       {"images", json::spelled(file.images)},
       {"programs", json::list(survey.repeats.programs,
                               [](const auto& group) { return json::spelled(group); })},
       {"twins", json::spelled(twins_in(survey))},
       {"merged", json::spelled(survey.stand_ins)},
       {"idle", json::spelled(survey.idle)},
       {"archs", survey.archs()},
       {"kept", json::text_or_null(survey.kept_because)},
       {"error", json::text_or_null(survey.failure)}});
}

measure::savings savings_of(const std::vector<measure::survey>& surveys) {
  measure::savings saved;
  for (const measure::survey& survey : surveys) {
    saved.add(survey);
  }
  return saved;
}

std::vector<std::string> row_of(const std::string& name, const measure::survey& survey) {
  const auto groups = util::transformed(survey.repeats.programs,
                                        [](const auto& group) { return spelled(group, "="); });
  const std::string twins = spelled(twins_in(survey));
  return {name, groups.empty() ? "?" : util::join(groups, " "), twins.empty() ? "-" : twins,
          spelled(util::sorted(survey.stand_ins))};
}

void add_remarks(util::page& out, const measure::survey& survey) {
  const std::string name = out.name(survey.file->label);
  if (!survey.failure.empty()) {
    out.add_item(name + " does not compile, and keeps all its passes:");
    out.add_code(survey.failure);
  }
  if (!survey.kept_because.empty()) {
    out.add_item(name + " keeps all its images: " + survey.kept_because + '.');
  }
  if (!survey.idle.empty()) {
    const std::string archs = util::join(survey.archs(), " ");
    out.add_item(name + ": every kernel is empty or only traps for " + spelled(survey.idle, " ") +
                 (archs.empty() ? ", which is all that it is built for."
                                : ". Is ARCHS " + archs + " missing?"));
  }
}

std::string fall(std::size_t before, std::size_t after, const char* noun) {
  return std::to_string(before - after) + " of " + std::to_string(before) + ' ' + noun;
}

}  // namespace

std::string as_json(const std::vector<measure::survey>& surveys) {
  const measure::savings saved = savings_of(surveys);
  const auto pair = [](std::size_t before, std::size_t after) {
    return json::object({{"before", before}, {"after", after}});
  };
  return json::object({{"version", 1},
                       {"sources", json::list(surveys, source_as_json)},
                       {"passes", pair(saved.before.passes, saved.after.passes)},
                       {"images", pair(saved.before.images, saved.after.images)},
                       {"estimated_time", json::decimal(saved.ratio_of(saved.after.time), 2)},
                       {"estimated_time_with_archs",
                        json::decimal(saved.ratio_of(saved.time_with_archs), 2)}})
      .document();
}

std::string as_text(const std::vector<measure::survey>& surveys, bool is_markdown,
                    const declaration_style& style) {
  const measure::savings saved = savings_of(surveys);
  util::page out(is_markdown);
  util::table rows{{"source", "passes with one program", "twins", "images needed"}};
  for (const measure::survey& survey : surveys) {
    rows.push_back(row_of(out.name(survey.file->label), survey));
  }
  out.add_table(rows);
  for (const measure::survey& survey : surveys) {
    add_remarks(out, survey);
  }
  const auto share_of_time = [&saved](double time) {
    return "The CUDA sources would take about " + json::decimal(saved.ratio_of(time), 2).number() +
           " of their CPU time";
  };
  const std::string kernels = kernel_declarations(surveys, style);
  const bool has_repeats =
      saved.after.passes != saved.before.passes || saved.after.images != saved.before.images;
  if (has_repeats) {
    out.add_paragraph(fall(saved.before.passes, saved.after.passes, "passes") + " and " +
                      fall(saved.before.images, saved.after.images, "images") + " can go. " +
                      share_of_time(saved.after.time) + '.');
    out.add_paragraph(style.is_for_setup_py ? "To build so, add this to the setup.py:"
                                            : "To build so, add this to the top CMakeLists.txt:");
    out.add_code(measured_declarations(surveys, style));
  }
  if (!kernels.empty()) {
    out.add_paragraph(std::string(has_repeats ? "Or declare" : "Declare") +
                      " the passes yourself. " + share_of_time(saved.time_with_archs) +
                      ", and see a shorter " + out.name("__CUDA_ARCH_LIST__") + ':');
    out.add_code(kernels);
  } else if (!has_repeats) {
    out.add_paragraph("The build needs all its passes and images.");
  }
  return out.text();
}

}  // namespace smfit::cli
