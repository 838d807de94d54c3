#include "machine/gpus.hpp"

#include <algorithm>
#include <new>

#include "os/process.hpp"
#include "smfit/detail/machine/driver.hpp"
#include "smfit/topology.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::machine {
namespace {

using detail::machine::cuda_attribute;
using detail::machine::uuid_digits;

// The child writes its reply into memory that it shares with its parent.
struct driver_reply {
  static constexpr int most_gpus = 256;
  struct entry {
    char uuid[48];
    char pci_id[32];
    int ordinal;
    capability number;
    unsigned cores;
    unsigned clock_mhz;
  };
  entry gpus[most_gpus];
  int count;
  bool complete;
  char failure[1024];
};

void ask_driver(driver_reply& reply, bool with_decompression) {
  std::vector<diagnostic> failures;
  detail::machine::driver cuda(failures);
  const int count = std::min(cuda.device_count().value_or(0), driver_reply::most_gpus);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (with_decompression && cuda.has_decompression(ordinal) != true) {
      continue;
    }
    const auto part = [&](cuda_attribute which) {
      return static_cast<unsigned>(cuda.attribute(ordinal, which).value_or(0));
    };
    const gpu rated = cuda.rating(ordinal).value_or(gpu());
    driver_reply::entry& entry = reply.gpus[reply.count++];
    cuda.uuid(ordinal).value_or("").copy(entry.uuid, sizeof entry.uuid - 1);
    detail::machine::pci_id(part(cuda_attribute::pci_domain), part(cuda_attribute::pci_bus),
                            part(cuda_attribute::pci_device))
        .copy(entry.pci_id, sizeof entry.pci_id - 1);
    entry.ordinal = ordinal;
    entry.number = rated.capability.value_or(capability());
    entry.cores = rated.cores.value_or(0);
    entry.clock_mhz = rated.clock_mhz.value_or(0);
  }
  if (!failures.empty()) {
    failures.front().message.copy(reply.failure, sizeof reply.failure - 1);
  }
  reply.complete = failures.empty();
}

driver_reply ask_driver_in_child(bool with_decompression) {
  driver_reply reply{};
  const std::string bytes = os::bytes_from_child(sizeof reply, [with_decompression](void* shared) {
    ask_driver(*new (shared) driver_reply(), with_decompression);
  });
  bytes.copy(reinterpret_cast<char*>(&reply), sizeof reply);
  return reply;
}

// NVML knows the name, and whether the UUID is a MIG instance's.
void name_as_nvml_does(gpu& device, const std::vector<gpu>& known) {
  for (const gpu& listed : known) {
    if (uuid_digits(listed.uuid) == uuid_digits(device.uuid)) {
      device.uuid = listed.uuid;
      device.name = listed.name;
    }
    name_as_nvml_does(device, listed.mig_instances);
  }
}

}  // namespace

topology discover_machine() { return discover(); }

std::optional<std::vector<gpu>> gpus_by_driver(topology& machine, bool with_decompression) {
  const driver_reply reply = ask_driver_in_child(with_decompression);
  if (!reply.complete) {
    detail::machine::warn(
        machine.diagnostics,
        reply.failure[0] != '\0' ? reply.failure : "the process that asked the CUDA driver died.");
    return std::nullopt;
  }
  topology shown;
  for (int i = 0; i < reply.count; ++i) {
    const driver_reply::entry& entry = reply.gpus[i];
    gpu& device = shown.installed_gpus.emplace_back();
    device.uuid = entry.uuid;
    device.pci.id = entry.pci_id;
    device.ordinal = entry.ordinal;
    device.capability = entry.number;
    device.cores = entry.cores;
    device.clock_mhz = entry.clock_mhz;
    name_as_nvml_does(device, machine.installed_gpus);
  }
  detail::machine::sysfs_reader(machine.diagnostics).read(shown);
  return shown.installed_gpus;
}

bool has_error(const std::vector<diagnostic>& diagnostics) {
  return util::any_of(diagnostics,
                      [](const diagnostic& entry) { return entry.severity == severity::error; });
}

std::string cpu_ranges(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t i = 0; i < cpus.size(); ++i) {
    if (i == 0 || cpus[i] != cpus[i - 1] + 1) {
      text += (i == 0 ? "" : ",") + std::to_string(cpus[i]);
    } else if (i + 1 == cpus.size() || cpus[i + 1] != cpus[i] + 1) {
      text += "-" + std::to_string(cpus[i]);
    }
  }
  return text;
}

}  // namespace smfit::machine
