// probe <behaviour> [<call to refuse>] launches one algorithm, and prints what became of it.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <smfit/launch.cuh>
#include <stdexcept>
#include <string>

#include "ledger.hpp"

namespace {

enum behaviour : unsigned char {
  where,
  needs_nothing,
  fails_first,
  fails_second,
  launches_badly,
  traps,
  wants_too_much,
  synchronises,
  uses_default_stream,
  throws,
  pending,
};
const std::string names[] = {"where",          "needs-nothing",  "fails-first",
                             "fails-second",   "launches-badly", "traps",
                             "wants-too-much", "synchronises",   "uses-default-stream",
                             "throws",         "pending"};

// The algorithm fills this in, through an argument that it changes.
struct trace {
  int on_host = 0;
  int on_device = 0;
  int captured = 0;
};

__global__ void work(unsigned char* storage, std::size_t bytes, int* runs, bool trap) {
  if (trap) {
    asm volatile("trap;");
  }
  if (bytes > 0) {
    storage[bytes - 1] = 1;
  }
  ++*runs;
}

__host__ __device__ cudaError_t algorithm(void* storage, std::size_t& bytes, behaviour how,
                                          trace& seen, int* runs, cudaStream_t stream) {
#ifdef __CUDA_ARCH__
  ++seen.on_device;
#else
  ++seen.on_host;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(stream, &capture);
  seen.captured += capture == cudaStreamCaptureStatusActive ? 1 : 0;
#endif
  if (storage == nullptr) {
    bytes = how == needs_nothing ? 0 : std::size_t{1} << (how == wants_too_much ? 50 : 20);
    return how == fails_first ? cudaErrorInvalidValue : cudaSuccess;
  }
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RDC__)
  static_cast<void>(work);
#else
  cudaStream_t used = how == uses_default_stream ? nullptr : stream;
  work<<<1, how == launches_badly ? 2048 : 1, 0, used>>>(static_cast<unsigned char*>(storage),
                                                         bytes, runs, how == traps);
#endif
#ifndef __CUDA_ARCH__
  if (how == synchronises) {
    return cudaStreamSynchronize(stream);
  }
  if (how == throws) {
    throw std::runtime_error("thrown");
  }
#endif
  return how == fails_second ? cudaErrorNotSupported : cudaSuccess;
}

SMFIT_ALGORITHM(probe, algorithm);

}  // namespace

int main(int count, char** words) {
  const auto name = std::find(std::begin(names), std::end(names), words[1]);
  if (name == std::end(names)) {
    std::cerr << "no behaviour is called " << words[1] << '\n';
    return 2;
  }
  const auto how = static_cast<behaviour>(name - names);
  ledger::refuse = count > 2 ? std::atoi(words[2]) : 0;
  int* runs = nullptr;
  int no_runs = 0;
  if (cudaMallocHost(&runs, sizeof *runs) != cudaSuccess) {
    runs = &no_runs;
  }
  *runs = 0;
  if (how == pending) {
    cudaSetDevice(-1);
  }
  trace seen;
  try {
    const smfit::launch_status status = smfit::launch(probe, how, seen, runs);
    std::cout << "error=" << cudaGetErrorName(status) << "\nmessage=" << status << '\n';
  } catch (const std::exception& problem) {
    std::cout << "error=" << problem.what() << '\n';
  }
  std::cout << "on_host=" << seen.on_host << "\non_device=" << seen.on_device
            << "\ncaptured=" << seen.captured << "\nruns=" << *runs << "\nlive=" << ledger::live
            << "\ncalls=" << ledger::calls << "\nleft=" << cudaGetErrorName(cudaGetLastError())
            << '\n';
}
