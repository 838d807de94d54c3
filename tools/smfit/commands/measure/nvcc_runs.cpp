#include "commands/measure/nvcc_runs.hpp"

#include <cstdlib>

#include "commands/measure/text_files.hpp"
#include "commands/measure/workers.hpp"
#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/sorted.hpp"
#include "common/text.hpp"

namespace smfit::measure {
namespace {

// "120a"
std::string nvcc_name(architecture arch) {
  std::string name = to_string(arch);
  return name.erase(name.find('.'), 1);
}

std::string arch_macro(capability gpu) { return std::to_string(gpu.number() * 10); }

std::string arch_list_of(const source& file) {
  std::vector<std::string> numbers;
  for (const architecture pass : file.passes()) {
    if (numbers.empty() || numbers.back() != arch_macro(pass.gpu)) {
      numbers.push_back(arch_macro(pass.gpu));
    }
  }
  return cli::join(numbers, ",");
}

// The preprocessor writes "rule: first second \", and escapes spaces, # and $ as Make wants them.
std::vector<std::string> files_of_rule(std::string_view rule) {
  std::vector<std::string> files(1);
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  return files;
}

}  // namespace

nvcc_runs::nvcc_runs(const source& file, const compile_db::compile& entry)
    : file_(file), entry_(entry), arch_list_(arch_list_of(file)) {
  cli::digest all;
  all.add(file.compiler_version).add(entry.compiler).add(entry.directory).add(entry.source);
  all.add(arch_list_).add(cli::join(entry.words, "\n")).add(cli::join(entry.environment, "\n"));
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(name);
    all.add(value != nullptr ? value : "");
  }
  identity_ = all.text();
}

const nvcc_runs::product& nvcc_runs::preprocessed(architecture pass) {
  return from_source(pass, ".cup", {"-E"});
}

const nvcc_runs::product& nvcc_runs::unoptimized_ptx(architecture pass) {
  return from_source(pass, ".O0.ptx", {"-ptx", "-Xcicc", "-O0"});
}

const nvcc_runs::product& nvcc_runs::optimized_ptx(architecture pass) {
  return from_source(pass, ".ptx", {"-ptx"});
}

nvcc_runs::product nvcc_runs::unoptimized_ptx(architecture pass, architecture compiler) {
  return from_product(preprocessed(pass), "crossed.ptx",
                      {"-ptx", "-Xcicc", "-O0", "-arch=compute_" + nvcc_name(compiler)});
}

nvcc_runs::product nvcc_runs::cubin(const product& ptx, architecture target,
                                    const std::vector<std::string>& kernels) {
  std::vector<std::string> phase{"-cubin", "-arch=sm_" + nvcc_name(target)};
  if (!kernels.empty()) {
    phase.push_back("--entries=" + cli::join(kernels, ","));
  }
  return from_product(ptx, "assembled.cubin", phase);
}

const nvcc_runs::product& nvcc_runs::from_source(architecture pass, const std::string& ending,
                                                 const std::vector<std::string>& phase) {
  const std::string path = folder_.path() + '/' + nvcc_name(pass) + ending;
  if (const auto made = products_.find(path); made != products_.end()) {
    return made->second;
  }
  const std::string header = folder_.path() + "/arch_list.h";
  const std::string rule = folder_.path() + "/inputs.d";
  replace_text(header,
               "#undef __CUDA_ARCH_LIST__\n#define __CUDA_ARCH_LIST__ " + arch_list_ + '\n');

  std::vector<std::string> command{entry_.compiler, "--pre-include=" + header};
  command.insert(command.end(), entry_.words.begin(), entry_.words.end());
  if (file_.is_planned) {
    command.insert(command.end(), {"-DSMFIT_PLANNED", "-DSMFIT_PLANNED_" + arch_macro(pass.gpu)});
  }
  command.insert(command.end(), phase.begin(), phase.end());
  // nvcc refuses its own -MD beside -E.
  command.insert(command.end(), {"-arch=compute_" + nvcc_name(pass),
                                 "-Xcompiler=-MD,-MT,rule,-MF," + rule, entry_.source, "-o", path});
  product made{path, {}, run(command)};
  for (const std::string& input : files_of_rule(read_text(rule))) {
    if (!input.empty() && input != header) {
      made.inputs.push_back(input.front() == '/' ? input : entry_.directory + '/' + input);
    }
  }
  made.inputs = cli::sorted(std::move(made.inputs));
  return products_[path] = std::move(made);
}

nvcc_runs::product nvcc_runs::from_product(const product& input, const std::string& name,
                                           const std::vector<std::string>& phase) {
  const std::string path = folder_.path() + '/' + name;
  std::vector<std::string> command{entry_.compiler};
  for (auto word = entry_.words.begin(); word != entry_.words.end(); ++word) {
    // The input's ending gives its language.
    if (*word == "-x") {
      ++word;
    } else {
      command.push_back(*word);
    }
  }
  command.insert(command.end(), phase.begin(), phase.end());
  command.insert(command.end(), {input.path, "-o", path});
  return {path, input.inputs, run(command)};
}

double nvcc_runs::run(const std::vector<std::string>& command) {
  leave_if_stopped();
  has_run_ = true;
  std::vector<std::string> variables = entry_.environment;
  // So that nothing is left when nvcc is stopped.
  variables.push_back("TMPDIR=" + folder_.path());
  const cli::process_result result = cli::run_process(command, entry_.directory, variables);
  if (!result.succeeded) {
    leave_if_stopped();
    throw compile_failure(result.output.empty() ? "nvcc failed, and gave no message"
                                                : result.output);
  }
  return result.cpu_seconds;
}

}  // namespace smfit::measure
