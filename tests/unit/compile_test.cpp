// Whole compiles, with a runner that stands in for nvcc and all its tools.
#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "compile/source.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/words.hpp"

namespace smfit::compile {
namespace {

// The host's step has a flag that keeps it whole, so the fake need not write ELF.
constexpr const char* fake_steps = R"(#$ PATH=<tools>
#$ NVVMIR_LIBRARY_DIR=<tools>
#$ gcc -E -D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0 a.cu -o <k>/80.ii
#$ gcc -E -D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0 a.cu -o <k>/90.ii
#$ gcc -E -D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0 a.cu -o <k>/host.ii
#$ cudafe++ --gen_c_file_name <k>/a.cudafe1.cpp --stub_file_name 90.stub --gen_module_id_file --module_id_file_name <k>/id <k>/host.ii
#$ cicc -arch compute_80 --module_id_file_name <k>/id --gen_c_file_name <k>/80.c --stub_file_name <k>/80.stub --gen_device_file_name <k>/80.gpu <k>/80.ii -o <k>/80.ptx
#$ ptxas -arch=sm_80 <k>/80.ptx -o <k>/80.cubin
#$ cicc -arch compute_90 --module_id_file_name <k>/id --gen_c_file_name <k>/90.c --stub_file_name <k>/90.stub --gen_device_file_name <k>/90.gpu <k>/90.ii -o <k>/90.ptx
#$ ptxas -arch=sm_90 <k>/90.ptx -o <k>/90.cubin
#$ fatbinary --image3=kind=elf,sm=80,file=<k>/80.cubin --image3=kind=elf,sm=90,file=<k>/90.cubin --embedded-fatbin=<k>/a.fatbin.c
#$ gcc -c -flto <k>/a.cudafe1.cpp -o a.o
)";

class FakeToolkit : public testing::Test {
 protected:
  FakeToolkit() {
    for (const char* name : {"gcc", "cudafe++", "cicc", "ptxas", "fatbinary", "libdevice.10.bc"}) {
      util::write_file(folder.path() + '/' + name, name);
      std::filesystem::permissions(folder.path() + '/' + name, std::filesystem::perms::owner_all);
    }
  }

  compile_outcome compile(const choices& chosen = {}) {
    optimized = 0;
    return compile_source({{"nvcc", "-c", "a.cu"}, folder.path(), {"MAKEFLAGS="}},
                          {chosen, "", {folder.path(), 1 << 20}},
                          [this](const os::process& process) { return pretend(process); });
  }

  os::temporary_folder folder;
  std::string witness = "__global__ void k(int* p){*p = 1;}";
  std::string optimizer_says;
  bool can_pause = true;
  std::map<std::string, os::process_result> endings;
  int optimized = 0;

 private:
  os::process_result pretend(const os::process& process) {
    const nvcc::step step{nvcc::tool::nvcc, process.words};
    const std::string tool = util::file_name(process.words.front());
    os::process_result result = endings[tool];
    if (tool == "nvcc") {
      result.output = util::replaced(util::replaced(fake_steps, "<k>", step.value("--keep-dir")),
                                     "<tools>", folder.path());
    } else if (tool == "cudafe++") {
      util::write_file(step.value("--module_id_file_name"), "_12345678_4_a_cu_k");
      util::write_file(step.value("--gen_c_file_name"), "");
    } else if (tool == "cicc") {
      pretend_cicc(step, process, result);
    } else if (tool == "fatbinary") {
      util::write_file(step.value("--embedded-fatbin"), "");
    } else {
      util::write_file(util::absolute_path(folder.path(), step.value("-o")), witness);
    }
    return result;
  }

  void pretend_cicc(const nvcc::step& step, const os::process& process,
                    os::process_result& result) {
    util::write_file(step.value("--gen_device_file_name"), witness);
    util::write_file(step.value("--stub_file_name"), "");
    result.was_stopped = can_pause && !process.may_go_on(result);
    if (!result.was_stopped) {
      ++optimized;
      result.errors += optimizer_says;
      util::write_file(step.value("--stub_file_name"), "\n#pragma GCC diagnostic pop\n");
      util::write_file(step.value("-o"), "\n.target sm_00\n" + witness);
    }
  }
};

TEST_F(FakeToolkit, TypesThatNoKernelReachesSpareTheOptimizer) {
  EXPECT_EQ(compile().plain_because, "");
  EXPECT_EQ(optimized, 2);
  witness = "struct host {int a;};" + witness;
  compile();
  EXPECT_EQ(optimized, 0);
  witness += "__device__ int added;";
  compile();
  EXPECT_EQ(optimized, 2);
}

TEST_F(FakeToolkit, WhatTheOptimizerHasSaidHoldsOnlyForTheSameText) {
  optimizer_says = "a.cu(1): Warning\n";
  compile();
  EXPECT_EQ(compile().said.errors, optimizer_says + optimizer_says);
  EXPECT_EQ(optimized, 0);
  witness = "struct host {int a;};" + witness;
  compile();
  EXPECT_EQ(optimized, 2);
}

TEST_F(FakeToolkit, SharingDoesNotDependOnThePauseOrOnTheStore) {
  for (const bool pauses : {false, true, true}) {
    can_pause = pauses;
    EXPECT_EQ(compile({true}).shared.size(), 1U);
  }
  EXPECT_EQ(optimized, 0);
}

TEST_F(FakeToolkit, AnErrorBeforeThePauseIsNeverHiddenByAHit) {
  compile();
  endings["cicc"].status = 1;
  endings["cicc"].errors = "a.cu(1): error: no\n";
  const compile_outcome outcome = compile();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.said.errors, "a.cu(1): error: no\n");
}

TEST_F(FakeToolkit, AKilledStepIsReported) {
  endings["ptxas"].signal = 9;
  endings["ptxas"].status = 137;
  const compile_outcome outcome = compile({true});
  EXPECT_EQ(outcome.status, 137);
  EXPECT_EQ(outcome.plain_because, "");
  EXPECT_NE(outcome.said.errors.find("ptxas for 8.0 was killed by signal 9"), std::string::npos);
}

TEST_F(FakeToolkit, AFailedStepIsNotStored) {
  endings["ptxas"].status = 255;
  EXPECT_EQ(compile().status, 255);
  EXPECT_EQ(compile().status, 255);
}

}  // namespace
}  // namespace smfit::compile
