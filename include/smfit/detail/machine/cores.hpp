// A GPU's speed is its cores times its clock. CUDA, and NVML under MIG, only count multiprocessors.
#pragma once

#include <cstdint>

#include "smfit/detail/gpu_data.hpp"
#include "smfit/detail/machine/text.hpp"
#include "smfit/machine.hpp"

namespace smfit::detail::machine {

inline unsigned cores_per_multiprocessor(capability number) {
  unsigned cores = 0;
  for (const gpu_record& record : gpu_records) {
    if (record.kind == "cores" && data_capability(record.first) <= number) {
      cores = whole_number<unsigned>(record.second).value_or(0);
    }
  }
  return cores;
}

// 0 where it is unknown.
inline std::uint64_t speed_of(const gpu& device) {
  return std::uint64_t{device.cores.value_or(0)} * device.clock_mhz.value_or(0);
}

}  // namespace smfit::detail::machine
