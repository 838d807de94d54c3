// A linked file, and where each of its modules came from. The linker copies fatbins as they are, so
// a module is known by its bytes.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/judge.hpp"
#include "formats/plan_file/plan.hpp"
#include "os/files.hpp"

namespace smfit::verify {

// An object or library that the link may have used.
struct input {
  // Its CMake target, or else its file's name.
  std::string owner;
  std::string path;
  // Whether SMFIT_VERIFY_IGNORE names it.
  bool ignored = false;
  // For the files of smfit's targets.
  const plan_file::planned_target* target = nullptr;
  std::string_view bytes;
  binary::built_file contents;
  // Why it cannot be read, if so.
  std::string damage;

  bool is_shared_library() const;
  // NVIDIA's libraries have modules for single architectures, and choose among them at run time.
  bool is_toolkit_library() const { return owner.rfind("CUDA::", 0) == 0; }
};

// One module of an input, or one of the file whose input is not known.
struct part {
  const input* from = nullptr;
  const binary::cuda_module* module = nullptr;
  // For the objects of smfit's targets.
  const plan_file::planned_target* target = nullptr;
  const plan_file::planned_source* source = nullptr;
  // Its index among the file's modules, if it is there.
  std::optional<std::size_t> index;

  // 'gemm.cu (kernel "hopper" of ops)' or 'a.cu.o (in dep)'
  std::string describe() const;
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
  // False for an archive and for loose objects.
  bool is_linked() const { return is_linked_; }
  bool has_lost_fatbins() const { return file_.has_lost_fatbins; }
  // The file's modules in the linker's order, and then the target's own that are missing.
  const std::vector<part>& parts() const { return parts_; }
  // The shared libraries that the file loads.
  const std::vector<const input*>& libraries() const { return libraries_; }
  // The requested GPUs that the plan gives any code for.
  const std::vector<capability>& served() const { return served_; }

  // LTO code that awaits its device link counts as the PTX that it will be compiled like.
  check::module_fit fit(const part& code, capability gpu);
  bool is_empty(const part& code) { return code.index && judge_->is_empty(*code.index); }

 private:
  std::string_view map(const std::string& path);
  void add_input(input read);
  void find_origins();
  void follow_linker(const binary::elf_file& elf);

  const plan_file::planned_target& target_;
  const binary::unpacker& images_;
  std::deque<os::mapped_file> mapped_;
  std::deque<input> inputs_;
  binary::built_file file_;
  std::unique_ptr<check::judge> judge_;
  bool is_linked_ = false;
  std::vector<part> parts_;
  std::vector<const input*> libraries_;
  std::vector<capability> served_;
};

struct finding {
  bool fails = false;
  std::string problem;
  std::string advice;
};

// The two checks.
std::vector<finding> find_lost_code(link& linked);
std::vector<finding> find_shared_launchers(link& linked);

}  // namespace smfit::verify
