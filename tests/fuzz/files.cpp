// A built file or package, through smfit inspect, smfit size and the readers that only VERIFY uses.
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "check/checks.hpp"
#include "check/policy/apply.hpp"
#include "cli/inspect/output.hpp"
#include "diff/kernels.hpp"
#include "formats/binary/embedded.hpp"
#include "formats/binary/launchers.hpp"
#include "formats/packages/walker.hpp"
#include "size/weigh.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t length) {
  using namespace smfit;
  const std::string_view bytes(data, length);
  // Small limits keep each run short.
  constexpr std::size_t limit = std::size_t{8} << 20;
  check::requirements wanted;
  wanted.entries = check::read_gpu_list("8.7 9.0a 10.0f 12.0+PTX");
  wanted.driver = check::read_driver("550");
  const check::report_settings settings{
      binary::unpacker("", limit), wanted.gpus_to_judge(), true, false, true, true};
  check::results found;
  const auto add_report = [&](const std::string& path, const binary::built_file& file) {
    const binary::built_file joined = binary::with_variants_joined(file, settings.images);
    found.files.push_back(make_report(path, joined, settings));
    const diff::kernel_map kernels(joined, settings.images, wanted.gpus_to_judge());
    size::estimator estimates;
    size::as_text(
        {{size::weigh(path, file, settings.images, 3, &estimates, [](std::string_view) {})},
         {},
         {},
         {}},
        false);
  };
  packages::walker(add_report, found.errors, found.unchecked, {limit, limit, 1, limit, 100})
      .read_bytes("input", bytes);
  if (found.files.empty() && found.errors.empty()) {
    std::abort();
  }
  const std::string rules = policy::first_policy(found.files, wanted, "8.7");
  policy::apply(policy::parse_policy(rules, "written"), found, {}, wanted);
  check::check(found, wanted);
  inspect::as_text(found, true);
  inspect::as_markdown(found, false);
  inspect::as_json(found);

  try {
    const binary::elf_file elf(bytes);
    elf.dynamic_names(DT_NEEDED);
    weak_symbols(elf);
  } catch (const binary::unreadable&) {
    return 0;
  }
  return 0;
}
