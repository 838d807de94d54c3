#include "cli/measure/declarations.hpp"

#include <algorithm>
#include <map>

#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

// In quotes, so that no character of it is CMake's.
std::string cmake_path(std::string name) {
  constexpr std::string_view generated = "<build>/";
  std::string text = "\"";
  if (name.rfind(generated, 0) == 0) {
    text = "\"${CMAKE_BINARY_DIR}/";
    name.erase(0, generated.size());
  }
  for (const char letter : util::printable(name)) {
    text += std::string_view("\"\\$;").find(letter) == std::string_view::npos ? "" : "\\";
    text += letter;
  }
  return text + '"';
}

// A setup.py is run from its own folder, which is most likely the present one.
std::string python_path(const std::string& path) {
  return util::json_string(util::path_below(util::real_path(""), path).value_or(path));
}

std::string target_word(const measure::source& file) {
  return file.target.empty() ? "<target>" : util::printable(file.target);
}

}  // namespace

std::string measured_declarations(const std::vector<measure::source>& sources,
                                  const declaration_style& style) {
  const std::string& measured = style.measured;
  if (style.is_for_setup_py) {
    return "smfit.target(<extension>, measured=" +
           (measured.empty() ? "True" : python_path(measured)) + ")\n";
  }
  std::vector<std::string> lines;
  lines.reserve(sources.size());
  for (const measure::source& file : sources) {
    lines.push_back("smfit_target(" + target_word(file) + " MEASURED" +
                    (measured.empty() ? "" : ' ' + cmake_path(measured)) + ")\n");
  }
  return util::join(util::sorted(lines), "");
}

std::string kernel_declarations(const std::vector<measure::source>& sources,
                                const std::vector<measure::survey>& surveys,
                                const declaration_style& style) {
  std::map<std::pair<std::string, std::string>, std::string> kernels;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const std::vector<std::string> archs = surveys[at].archs(sources[at]);
    if (!archs.empty() && archs.size() < sources[at].passes().size()) {
      kernels[{target_word(sources[at]), util::join(archs, " ")}] +=
          "\n  " + (style.is_for_setup_py ? python_path(sources[at].path) + ','
                                          : cmake_path(sources[at].name));
    }
  }
  std::string text;
  int count = 0;
  for (const auto& [key, files] : kernels) {
    const std::string name = "measured_" + std::to_string(++count);
    const auto& [target, archs] = key;
    text += style.is_for_setup_py
                ? util::join({"smfit.kernel(<extension>, \"", name, "\", archs=\"", archs,
                              "\", sources=[", files, "\n])\n"},
                             "")
                : util::join({"smfit_kernel(", target, " ", name, " ARCHS ", archs, " SOURCES",
                              files, ")\n"},
                             "");
  }
  return text;
}

}  // namespace smfit::cli
