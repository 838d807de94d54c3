#include <algorithm>

#include "check/report.hpp"
#include "cli/size/output.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using namespace size;
using util::byte_size;

std::string percent(std::uint64_t part, std::uint64_t whole) {
  return std::to_string(whole > 0 ? ((part * 200 / whole) + 1) / 2 : 0) + '%';
}

std::string estimate(const std::optional<std::uint64_t>& bytes) {
  return bytes ? byte_size(*bytes) : "?";
}

void add_kernel_table(util::page& out, const char* heading, const char* counted,
                      const std::vector<kernel_weight>& kernels, std::uint64_t whole) {
  constexpr std::size_t longest_name = 160;
  util::table rows{{"code", "share", counted, heading}};
  for (const kernel_weight& kernel : kernels) {
    rows.push_back({byte_size(kernel.bytes), percent(kernel.bytes, whole),
                    std::to_string(kernel.count), out.name(kernel.name, longest_name)});
  }
  out.add_table(rows, "rrr");
}

void add_twins_and_savings(util::page& out, const file_weight& file) {
  for (const twin_weight& twin : file.twins) {
    out.add_item("Twins: " + to_string(twin.arch) + " has the code of " + to_string(twin.same_as) +
                 " in " + std::to_string(twin.modules) + " of " +
                 util::counted(twin.of_modules, "module") + ", " + byte_size(twin.bytes) + '.');
  }
  util::table rows{{"saves", "in a zip", "with no GPU lost", ""}};
  for (const saving& each : file.savings) {
    rows.push_back(
        {byte_size(each.bytes), estimate(each.zipped), out.name(each.setting), each.condition});
  }
  out.add_table(rows, "rr");
}

void add_file(util::page& out, const file_weight& file) {
  out.add_paragraph(out.name(file.path) + ": " + byte_size(file.bytes) + ", of which GPU code is " +
                    byte_size(file.gpu_bytes) + " (" + percent(file.gpu_bytes, file.bytes) + ')');
  util::table rows{{"image", "kind", "count", "stored", "share", "in a zip"}};
  for (const image_weight& each : file.images) {
    rows.push_back({to_string(each.code.arch),
                    std::string(each.relocatable ? "relocatable " : "") +
                        check::kind_of(each.code, each.is_tile_ir),
                    std::to_string(each.count), byte_size(each.bytes),
                    percent(each.bytes, file.gpu_bytes), estimate(each.zipped)});
  }
  if (!file.images.empty() && !file.images.front().zipped) {
    std::for_each(rows.begin(), rows.end(), [](auto& row) { row.pop_back(); });
  }
  out.add_table(rows, "llrrrr");
  add_kernel_table(out, "largest templates", "instances", file.templates, file.machine_code);
  add_kernel_table(out, "largest kernels", "copies", file.kernels, file.machine_code);
  if (file.repeated_code > 0) {
    out.add_paragraph("Kernels that an earlier module has too are " +
                      percent(file.repeated_code, file.machine_code) + " of its " +
                      byte_size(file.machine_code) + " of machine code.");
    add_kernel_table(out, "repeated kernels", "copies", file.repeated, file.machine_code);
  }
  if (file.linked_again > 0) {
    out.add_paragraph("Relocatable cubins that a device link repeats are " +
                      percent(file.linked_again, file.gpu_bytes) +
                      " of its GPU code. A source that is compiled without RDC is stored once.");
  }
  add_twins_and_savings(out, file);
}

}  // namespace

std::string as_text(const weights& weighed, bool is_markdown) {
  util::page out(is_markdown);
  if (weighed.files.size() > 1) {
    util::table rows{{"size", "GPU code", "file"}};
    for (const file_weight& file : weighed.files) {
      rows.push_back({byte_size(file.bytes), byte_size(file.gpu_bytes), out.name(file.path)});
    }
    out.add_table(rows, "rr");
  }
  for (const file_weight& file : weighed.files) {
    add_file(out, file);
  }
  return out.text();
}

}  // namespace smfit::cli
