// A built file or package, through smfit inspect, smfit size and the readers that only VERIFY uses.
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "check/gate/lock.hpp"
#include "cli/inspect/output.hpp"
#include "cli/size/output.hpp"
#include "diff/kernels.hpp"
#include "formats/binary/launchers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t length) {
  using namespace smfit;
  const std::string_view bytes(data, length);
  // Small limits keep each run short.
  constexpr std::size_t limit = std::size_t{8} << 20;
  check::requirements required{check::read_gpu_list("8.7 9.0a 10.0f 12.0+PTX")};
  required.driver = check::read_driver("550");
  const check::reading settings{binary::unpacker("", limit), check::depth::kernels, required.gpus(),
                                false, true};
  check::shipment shipped;
  const auto add_file = [&](const packages::location& where, binary::built_file& file) {
    size::estimator estimates;
    size::weights weighed;
    weighed.files = {
        size::weigh(where.path, file, settings.tools, 3, &estimates, [](std::string_view) {})};
    cli::as_text(weighed, false);
    const check::kernel_table unopened(file, settings.tools, required.gpus(),
                                       check::depth::modules);
    diff::copies_in(shipped.files.emplace_back(check::read_shipped_file(where, file, settings)));
  };
  packages::walker(add_file, shipped.errors, shipped.unchecked, [](std::string_view, double) {},
                   {limit, limit, 1, limit, 100})
      .read_bytes("input", bytes);
  if (shipped.files.empty() && shipped.errors.empty()) {
    std::abort();
  }
  const std::string rules = gate::renewed_policy({}, {"require 8.7"}, shipped, required);
  const gate::results outcome =
      gate::check_shipment(shipped, required, policy::parse_policy(rules, "written"));
  cli::as_text(outcome, false, true);
  cli::as_text(outcome, true, false);
  cli::as_json(outcome, {});

  try {
    const binary::elf_file elf(bytes);
    elf.dynamic_names(DT_NEEDED);
    weak_symbols(elf);
  } catch (const binary::unreadable&) {
    return 0;
  }
  return 0;
}
