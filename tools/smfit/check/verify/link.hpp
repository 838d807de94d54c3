// Finds where each module of a linked file came from. The linker copies fatbins as they are, so a
// module is known by its bytes.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/plans.hpp"
#include "os/files.hpp"
#include "util/finding.hpp"
#include "util/text.hpp"

namespace smfit::verify {

// An input is an object or library that the link may have used.
struct input {
  // The owner is its CMake target, or else its file's name.
  std::string owner;
  std::string path;
  // Whether SMFIT_VERIFY_IGNORE names it.
  bool ignored = false;
  // The target is null unless the file is that of one of smfit's targets.
  const plan_file::planned_target* target = nullptr;
  std::string_view bytes = {};
  binary::built_file contents = {};
  // The damage says why it cannot be read, and is empty if it can.
  std::string damage = {};

  bool is_shared_library() const;
  // NVIDIA's libraries have modules for single architectures, and choose among them at run time.
  bool is_toolkit_library() const { return starts_with(owner, "CUDA::"); }
};

// A part is one module of an input, or one of the file whose input is not known.
struct part {
  const input* from = nullptr;
  const binary::cuda_module* module = nullptr;
  // These two are null unless the module is from an object of one of smfit's targets.
  const plan_file::planned_target* target = nullptr;
  const plan_file::planned_source* source = nullptr;
  // This is its index among the file's modules, if it is there.
  std::optional<std::size_t> index;

  // Returns text such as 'gemm.cu (kernel "hopper" of ops)' or 'a.cu.o (in dep)'
  std::string describe() const;
  // Returns the bytes of the object that the module is from, which must be known.
  std::string_view object() const;
  // Whether its own target's plan gives it no code for this GPU, which the build is for.
  bool is_planned_gap(capability gpu) const;
};

class link {
 public:
  // `listing` is the file that emit/verify.cmake writes. Throws util::error.
  link(const std::string& listing, const std::vector<plan_file::planned_target>& plan,
       const plan_file::planned_target& target, const binary::unpacker& images);

  const plan_file::planned_target& target() const { return target_; }
  const binary::unpacker& images() const { return images_; }
  // An archive and loose objects are not linked.
  bool is_linked() const { return is_linked_; }
  bool has_lost_fatbins() const { return file_.has_lost_fatbins; }
  // The file's modules come in the linker's order, and then the target's own that are missing.
  const std::vector<part>& parts() const { return parts_; }
  // These are the shared libraries that the file loads.
  const std::vector<const input*>& libraries() const { return libraries_; }
  // These are the requested GPUs that the plan gives any code for.
  const std::vector<capability>& served() const { return served_; }

  // LTO code that awaits its device link counts as the cubin that it will become.
  check::launch launch_on(const part& code, capability gpu) const;
  bool is_empty(const part& code) { return code.index && judge_ && judge_->is_empty(*code.index); }
  // Returns the device link in the file that has taken the part, or else null.
  const binary::cuda_module* device_link_of(const part& code) const;
  // These are the device links in the file that no library brought with it.
  const std::vector<const binary::cuda_module*>& own_device_links() const {
    return own_device_links_;
  }
  // The bytes are empty for loose objects.
  std::string_view bytes() const { return file_.bytes; }

 private:
  void add_input(input from);
  void read_file(const std::string& path);
  void find_origins();
  void follow_linker(const binary::elf_file& elf);

  const plan_file::planned_target& target_;
  const binary::unpacker& images_;
  std::deque<os::mapped_file> mapped_;
  std::deque<input> inputs_;
  binary::built_file file_;
  std::optional<check::kernel_table> table_;
  // Each module's set is null for a device link that is judged with its relocatable modules.
  std::vector<const check::module_set*> set_of_;
  // Whether a module is empty is asked only where it lacks code, as that may take cuobjdump.
  std::optional<check::judge> judge_;
  bool is_linked_ = false;
  std::vector<part> parts_;
  std::vector<const input*> libraries_;
  std::vector<capability> served_;
  std::vector<const binary::cuda_module*> own_device_links_;
};

// The blame says whose fault a finding is. A build that did not ask for VERIFY stops only for
// smfit's own.
enum class blame : unsigned char { warning, dependency, own_images };

using findings = std::vector<std::pair<blame, util::finding>>;

// Each of these checks adds what it finds.
void find_lost_code(link& linked, findings& results);
void find_shared_launchers(link& linked, findings& results);
void find_cub_in_a_mixed_link(const link& linked, findings& results);
void find_calls_of_left_out_kernels(const link& linked, findings& results);

// Returns the first few names, and says how many more there are.
std::string first_few(const std::vector<std::string>& symbols);

}  // namespace smfit::verify
