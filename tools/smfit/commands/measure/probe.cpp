#include "commands/measure/probe.hpp"

#include <algorithm>
#include <cstdlib>

#include "binary/bytes.hpp"
#include "common/digest.hpp"
#include "common/text.hpp"
#include "compile_db/words.hpp"
#include "judgement/twins.hpp"

namespace smfit::measure {
namespace {

// Change it with the way that programs are read, so that old results are not compared with new.
constexpr std::string_view cache_format = "1";

std::string cache_key(const nvcc_runs& runs, const std::string& question) {
  return cli::digest().add(cache_format).add(runs.identity()).add(question).text();
}

std::string digests_as_json(const std::map<std::string, std::string>& digests) {
  std::string text;
  for (const auto& [name, digest] : digests) {
    text += (text.empty() ? "" : ", ") + cli::json_string(name) + ": \"" + digest + '"';
  }
  return '{' + text + '}';
}

std::string program_as_json(const nvcc_runs::product& made) {
  ptx::program found;
  try {
    found = ptx::read_program(binary::mapped_file(made.path).bytes());
  } catch (const cli::error& problem) {
    throw compile_failure(std::string("nvcc's PTX cannot be read: ") + problem.what());
  }
  return R"({"milliseconds": )" + std::to_string(static_cast<long>(made.cpu_seconds * 1000)) +
         R"(, "idle": )" + std::to_string(found.idle_kernels) + R"(, "kernels": )" +
         digests_as_json(found.kernels) + R"(, "others": )" + digests_as_json(found.others) + '}';
}

// A later configuration adds its digests to those of the earlier ones.
void add_configuration(ptx::program& whole, const cli::json& stored, bool is_first) {
  for (const cli::json& kernel : stored["kernels"].fields()) {
    whole.kernels[kernel.name()] += kernel.string();
  }
  for (const cli::json& other : stored["others"].fields()) {
    whole.others[other.name()] += other.string();
  }
  const std::size_t idle = std::stoul(stored["idle"].number());
  whole.idle_kernels = is_first ? idle : std::min(whole.idle_kernels, idle);
}

std::vector<std::string> words_that_nvcc_sees(const compile_db::compile& entry) {
  const auto words_of = [](const char* variable) {
    const char* value = std::getenv(variable);
    return compile_db::split_at(value != nullptr ? value : "", " \t\n");
  };
  std::vector<std::string> words = words_of("NVCC_PREPEND_FLAGS");
  const std::vector<std::string> last = words_of("NVCC_APPEND_FLAGS");
  words.insert(words.end(), entry.words.begin(), entry.words.end());
  words.insert(words.end(), last.begin(), last.end());
  return words;
}

// Where a header was found does not count, since its contents do.
std::string portable_flags(const compile_db::compile& entry, const compile_db::database& build) {
  std::string flags;
  for (std::string word : words_that_nvcc_sees(entry)) {
    const bool is_folder = binary::starts_with(word, "/") || binary::starts_with(word, "-I") ||
                           binary::starts_with(word, "-isystem") ||
                           binary::starts_with(word, "-ccbin");
    for (const std::string& folder : {build.build_folder, build.source_folder}) {
      for (std::size_t at = 0; folder != "/" && (at = word.find(folder)) != std::string::npos;) {
        word.erase(at, folder.size());
      }
    }
    flags += is_folder ? "" : word + '\n';
  }
  return flags;
}

}  // namespace

probe::probe(const source& file, const workshop& shop) : file_(file), shop_(shop) {
  for (const compile_db::compile& entry : file.compiles) {
    configurations_.emplace_back(file, entry);
  }
}

cache::entry probe::pass_entry(nvcc_runs& runs, architecture pass) {
  const std::string key = cache_key(runs, "program " + to_string(pass));
  if (auto found = shop_.results.find(key)) {
    return std::move(*found);
  }
  const nvcc_runs::product& made = runs.unoptimized_ptx(pass);
  return shop_.results.keep(key, made.inputs, program_as_json(made));
}

const ptx::program& probe::program(architecture pass) {
  if (programs_.count(pass) == 0) {
    ptx::program whole;
    for (nvcc_runs& runs : configurations_) {
      const cli::json stored = pass_entry(runs, pass).result;
      add_configuration(whole, stored, &runs == &configurations_.front());
      cpu_seconds_ += std::stod(stored["milliseconds"].number()) / 1000;
    }
    programs_[pass] = std::move(whole);
  }
  return programs_[pass];
}

ptx::program probe::program(architecture pass, architecture compiler) {
  ptx::program whole;
  for (nvcc_runs& runs : configurations_) {
    const std::string key = cache_key(runs, to_string(pass) + " through " + to_string(compiler));
    std::optional<cache::entry> found = shop_.results.find(key);
    if (!found) {
      const nvcc_runs::product made = runs.unoptimized_ptx(pass, compiler);
      found = shop_.results.keep(key, made.inputs, program_as_json(made));
    }
    add_configuration(whole, found->result, &runs == &configurations_.front());
  }
  return whole;
}

// Empty if it fails.
std::string probe::assemble(nvcc_runs& runs, architecture pass, architecture target,
                            bool optimized) {
  try {
    const nvcc_runs::product& text =
        optimized ? runs.optimized_ptx(pass) : runs.unoptimized_ptx(pass);
    const auto [sample, is_new] = sampled_kernels_.try_emplace(text.path);
    if (is_new && !optimized) {
      sample->second = ptx::kernels_with_every_instruction(binary::mapped_file(text.path).bytes());
    }
    const binary::mapped_file cubin(runs.cubin(text, target, sample->second).path);
    const judgement::machine_code code =
        judgement::machine_code_of(binary::elf_file(cubin.bytes()));
    cli::digest all;
    all.add(std::to_string(code.data));
    for (const auto& [name, digest] : code.functions) {
      all.add(name).add(std::to_string(digest));
    }
    return all.text();
  } catch (const compile_failure&) {
    return "";
  }
}

// Both cubins come from one PTX file, whose names can differ from run to run.
probe::assembly probe::assemble_both(architecture pass, architecture lower, architecture higher) {
  assembly all{true, true};
  for (nvcc_runs& runs : configurations_) {
    const std::string key = cache_key(runs, to_string(pass) + " for " + to_string(lower) + " and " +
                                                to_string(higher) + (shop_.thorough ? "!" : ""));
    std::optional<cache::entry> found = shop_.results.find(key);
    if (!found) {
      bool optimized = shop_.thorough;
      std::string code = assemble(runs, pass, lower, optimized);
      // Unoptimized code can hold what ptxas refuses, such as the shared memory of a dead branch.
      if (code.empty() && !optimized) {
        optimized = true;
        code = assemble(runs, pass, lower, optimized);
      }
      const bool same = !code.empty() && code == assemble(runs, pass, higher, optimized);
      found = shop_.results.keep(key, files_read(runs, pass),
                                 same           ? R"("twins")"
                                 : code.empty() ? R"("fails")"
                                                : R"("differs")");
    }
    all.succeeds = all.succeeds && found->result.string() != "fails";
    all.gives_twins = all.gives_twins && found->result.string() == "twins";
  }
  return all;
}

std::vector<std::string> probe::files_read(nvcc_runs& runs, architecture pass) {
  const std::string key = cache_key(runs, "files " + to_string(pass));
  for (const std::string& each : {cache_key(runs, "program " + to_string(pass)), key}) {
    if (const auto found = shop_.results.find(each)) {
      return found->files;
    }
  }
  return shop_.results.keep(key, runs.preprocessed(pass).inputs, "null").files;
}

std::string probe::inputs(const std::vector<architecture>& passes) {
  cli::digest all;
  all.add(file_.compiler_version).add(to_string(file_.images));
  for (nvcc_runs& runs : configurations_) {
    all.add(portable_flags(runs.entry(), shop_.build));
    for (const architecture pass : passes) {
      all.add(to_string(pass)).add(shop_.results.digest_of(files_read(runs, pass)));
    }
  }
  return all.text();
}

double probe::mean_cpu_seconds() const {
  return programs_.empty() ? 0 : cpu_seconds_ / static_cast<double>(programs_.size());
}

bool probe::has_run_nvcc() const {
  return std::any_of(configurations_.begin(), configurations_.end(),
                     [](const nvcc_runs& runs) { return runs.has_run(); });
}

}  // namespace smfit::measure
