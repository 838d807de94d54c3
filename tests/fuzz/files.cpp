// A built file or package, through smfit inspect and the readers that only VERIFY uses.
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include "binary/launchers.hpp"
#include "binary/wrappers.hpp"
#include "commands/inspect/output.hpp"
#include "judgement/checks.hpp"
#include "packages/walker.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit;
  const std::string_view bytes(data, size);
  // Small limits keep each run short.
  constexpr std::size_t limit = std::size_t{8} << 20;
  judgement::requirements wanted;
  wanted.gpus = {{8, 7}, {9, 0}};
  const judgement::report_settings settings{binary::unpacker("", limit), wanted.gpus, true};
  judgement::results found;
  const auto add_report = [&](const std::string& path, const binary::built_file& file) {
    found.files.push_back(make_report(path, file, settings));
  };
  packages::walker(add_report, found.errors, {limit, limit, 1, limit, 100})
      .read_bytes("input", bytes);
  if (found.files.empty() && found.errors.empty()) {
    std::abort();
  }
  judgement::check(found, wanted);
  inspect::as_text(found);
  inspect::as_markdown(found);
  inspect::as_json(found);

  try {
    const binary::elf_file elf(bytes);
    elf.dynamic_names(DT_NEEDED);
    wrapped_addresses(elf, binary::wrapper_kind::source_file);
    weak_symbols(elf);
  } catch (const binary::unreadable&) {
    return 0;
  }
  return 0;
}
