#include <algorithm>

#include "cli/measure/declarations.hpp"
#include "cli/measure/output.hpp"
#include "measure/savings.hpp"
#include "util/json.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using util::json;

template <class Item>
std::string spelled(const std::vector<Item>& items, const char* separator) {
  std::string text;
  for (const Item& item : items) {
    text += (text.empty() ? "" : separator) + to_string(item);
  }
  return text;
}

template <class Item>
json spelled_as_json(const std::vector<Item>& items) {
  return json::list(items, [](const Item& item) { return to_string(item); });
}

// The cubins that a lower one stands in for.
std::vector<image> twins_in(const measure::source& file, const measure::survey& found) {
  std::vector<image> twins;
  for (std::size_t at = 0; at < file.images.size(); ++at) {
    const image& own = file.images[at];
    if (own.kind == image_kind::cubin && found.stand_ins[at].arch.gpu != own.arch.gpu) {
      twins.push_back(own);
    }
  }
  return twins;
}

json source_as_json(const measure::source& file, const measure::survey& found) {
  return json::object(
      {{"source", file.name},
       {"path", file.path},
       {"target", json::text_or_null(file.target)},
       {"toolkit", file.toolkit},
       {"images", spelled_as_json(file.images)},
       {"programs", json::list(found.found.programs, spelled_as_json<architecture>)},
       {"twins", spelled_as_json(twins_in(file, found))},
       {"merged", spelled_as_json(found.stand_ins)},
       {"idle", spelled_as_json(found.idle)},
       {"archs", found.archs(file)},
       {"kept", json::text_or_null(found.kept_because)},
       {"error", json::text_or_null(found.failure)}});
}

std::string measurement_as_json(const std::vector<measure::source>& sources,
                                const std::vector<measure::survey>& surveys,
                                const measure::savings& saved) {
  const auto pair = [](std::size_t before, std::size_t after) {
    return json::object({{"before", before}, {"after", after}});
  };
  const auto spell = [&](const measure::source& file) {
    return source_as_json(file, surveys[static_cast<std::size_t>(&file - sources.data())]);
  };
  return json::object({{"version", 1},
                       {"sources", json::list(sources, spell)},
                       {"passes", pair(saved.before.passes, saved.after.passes)},
                       {"images", pair(saved.before.images, saved.after.images)},
                       {"estimated_time", json::decimal(saved.ratio_of(saved.after.time), 2)},
                       {"estimated_time_with_archs",
                        json::decimal(saved.ratio_of(saved.time_with_archs), 2)}})
      .document();
}

std::vector<std::string> row_of(const std::string& name, const measure::source& file,
                                const measure::survey& found) {
  std::vector<std::string> groups;
  groups.reserve(found.found.programs.size());
  for (const std::vector<architecture>& group : found.found.programs) {
    groups.push_back(spelled(group, "="));
  }
  const std::string twins = spelled(twins_in(file, found), " ");
  return {name, groups.empty() ? "?" : util::join(groups, " "), twins.empty() ? "-" : twins,
          spelled(util::sorted(found.stand_ins), " ")};
}

void add_remarks(util::page& out, const std::string& name, const measure::source& file,
                 const measure::survey& found) {
  if (!found.failure.empty()) {
    out.add_item(name + " does not compile, and keeps all its passes:");
    out.add_code(found.failure);
  }
  if (!found.kept_because.empty()) {
    out.add_item(name + " keeps all its images: " + found.kept_because + '.');
  }
  if (!found.idle.empty()) {
    const std::string archs = util::join(found.archs(file), " ");
    out.add_item(name + ": every kernel is empty or only traps for " + spelled(found.idle, " ") +
                 (archs.empty() ? ", which is all that it is built for."
                                : ". Is ARCHS " + archs + " missing?"));
  }
}

std::string fall(std::size_t before, std::size_t after, const char* noun) {
  return std::to_string(before - after) + " of " + std::to_string(before) + ' ' + noun;
}

}  // namespace

std::string measurement_as(format form, const std::vector<measure::source>& sources,
                           const std::vector<measure::survey>& surveys,
                           const declaration_style& style) {
  measure::savings saved;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    saved.add(sources[at], surveys[at]);
  }
  if (form == format::json) {
    return measurement_as_json(sources, surveys, saved);
  }

  util::page out(form == format::markdown);
  const std::vector<std::string> labels = labels_of(sources);
  util::table rows{{"source", "passes with one program", "twins", "images needed"}};
  for (std::size_t at = 0; at < sources.size(); ++at) {
    rows.push_back(row_of(out.name(labels[at]), sources[at], surveys[at]));
  }
  out.add_table(rows);
  for (std::size_t at = 0; at < sources.size(); ++at) {
    add_remarks(out, out.name(labels[at]), sources[at], surveys[at]);
  }
  const auto share_of_time = [&saved](double time) {
    return "The CUDA sources would take about " + json::decimal(saved.ratio_of(time), 2).number() +
           " of their CPU time";
  };
  const std::string kernels = kernel_declarations(sources, surveys, style);
  const bool has_repeats =
      saved.after.passes != saved.before.passes || saved.after.images != saved.before.images;
  if (has_repeats) {
    out.add_paragraph(fall(saved.before.passes, saved.after.passes, "passes") + " and " +
                      fall(saved.before.images, saved.after.images, "images") + " can go. " +
                      share_of_time(saved.after.time) + '.');
    out.add_paragraph(style.is_for_setup_py ? "To build so, add this to the setup.py:"
                                            : "To build so, add this to the top CMakeLists.txt:");
    out.add_code(measured_declarations(sources, style));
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
