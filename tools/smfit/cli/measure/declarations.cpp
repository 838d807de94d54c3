#include "cli/measure/declarations.hpp"

#include <map>

#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

// Returns the path in quotes, so that CMake reads none of its characters.
std::string cmake_path(std::string name) {
  constexpr std::string_view generated = "<build>/";
  std::string text = "\"";
  if (starts_with(name, generated)) {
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

declaration_style style_for(const compile_db::database& build,
                            const std::optional<std::string>& measured_file) {
  const std::string folder = util::folder_of(build.path);
  const bool is_setup_py = util::file_exists(folder + "/smfit-plan.json") &&
                           !util::file_exists(folder + "/CMakeCache.txt");
  const std::string path = measured_file ? util::real_path(*measured_file) : "";
  return {is_setup_py, is_setup_py || path.empty() ? path : source_name(build, path)};
}

std::string measured_declarations(const std::vector<measure::survey>& surveys,
                                  const declaration_style& style) {
  const std::string& measured = style.measured;
  if (style.is_for_setup_py) {
    return "smfit.target(<extension>, measured=" +
           (measured.empty() ? "True" : python_path(measured)) + ")\n";
  }
  const auto line_for = [&measured](const measure::survey& survey) {
    return "smfit_target(" + target_word(*survey.file) + " MEASURED" +
           (measured.empty() ? "" : ' ' + cmake_path(measured)) + ")\n";
  };
  return util::join(util::sorted(util::transformed(surveys, line_for)), "");
}

std::string kernel_declarations(const std::vector<measure::survey>& surveys,
                                const declaration_style& style) {
  std::map<std::pair<std::string, std::string>, std::string> kernels;
  for (const measure::survey& survey : surveys) {
    const measure::source& file = *survey.file;
    const std::vector<std::string> archs = survey.archs();
    if (!archs.empty() && archs.size() < file.passes().size()) {
      kernels[{target_word(file), util::join(archs, " ")}] +=
          "\n  " + (style.is_for_setup_py ? python_path(file.path) + ',' : cmake_path(file.name));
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
