// Which GPUs CUDA would see, and in which order. The reading of both variables follows driver 580,
// which tests/test_gpu_machine.py holds it against.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/detail/machine/ids.hpp"
#include "smfit/detail/machine/nvml.hpp"
#include "smfit/detail/machine/text.hpp"
#include "smfit/machine.hpp"

namespace smfit::detail::machine {

class visibility {
 public:
  using gpu_list = std::optional<std::vector<gpu>>;

  visibility(const inventory& found, diagnostics& to) : found_(found), diagnostics_(to) {}

  // The arguments are CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER.
  gpu_list apply(const std::optional<std::string>& list, const std::optional<std::string>& order) {
    if (order && *order != "PCI_BUS_ID" && *order != "FASTEST_FIRST") {
      return refused("CUDA_DEVICE_ORDER is " + in_quotes(*order) +
                     ", which CUDA refuses. Set it to PCI_BUS_ID or FASTEST_FIRST, or unset it.");
    }
    by_pci_ = order == "PCI_BUS_ID";
    if (!list) {
      return everything();
    }
    setting_ = "CUDA_VISIBLE_DEVICES=" + in_quotes(*list);
    std::vector<const gpu*> named;
    for (const std::string_view entry : parts(*list, ',')) {
      // The first entry decides whether all are UUIDs or indices.
      const gpu* device = has_uuid_prefix(*list) ? by_uuid(entry) : by_index(std::string(entry));
      if (!doubt_.empty()) {
        return unknown(setting_ + " " + doubt_);
      }
      if (device == nullptr) {
        explain_end(entry, *list);
        break;
      }
      if (std::find(named.begin(), named.end(), device) != named.end()) {
        return refused(setting_ + " names a GPU twice, which CUDA refuses.");
      }
      named.push_back(device);
    }
    return enumerate(named, true);
  }

 private:
  gpu_list refused(const std::string& reason) {
    fail(diagnostics_, reason);
    return std::vector<gpu>();
  }

  gpu_list unknown(const std::string& reason) {
    warn(diagnostics_, "which GPUs CUDA sees is unknown: " + reason);
    return std::nullopt;
  }

  // An empty list and -1 are the usual ways to hide every GPU, and a comma may end the list.
  void explain_end(std::string_view entry, std::string_view list) {
    const bool last = entry.data() + entry.size() == list.data() + list.size();
    if (!last || (!entry.empty() && entry != "-1")) {
      warn(diagnostics_, setting_ + ": CUDA ignores " + in_quotes(entry) +
                             " and what follows. An entry must name one GPU, all by index or all "
                             "by UUID.");
    }
  }

  std::vector<const gpu*> devices() const {
    std::vector<const gpu*> all;
    for (const gpu& device : found_.gpus) {
      if (device.mig_mode != true) {
        all.push_back(&device);
      }
      for (const gpu& instance : device.mig_instances) {
        all.push_back(&instance);
      }
    }
    return all;
  }

  // Empty where CUDA's order is the order of devices().
  std::string doubt_about_order() const {
    if (found_.gpus.size() <= 1 && devices().size() <= 1) {
      return {};
    }
    const gpu& first = found_.gpus.front();
    bool mixed = false;
    for (const gpu& device : found_.gpus) {
      if (device.mig_mode == true) {
        return "and only CUDA knows its order under MIG. Give UUIDs.";
      }
      if (device.pci.id.empty()) {
        return "and a GPU's PCI id is unknown. Give UUIDs.";
      }
      mixed = mixed || device.name.empty() || device.name != first.name ||
              device.capability != first.capability || device.cores != first.cores ||
              device.clock_mhz != first.clock_mhz;
    }
    return mixed && !by_pci_ ? "and only CUDA knows its order of mixed GPUs. Give UUIDs, or set "
                               "CUDA_DEVICE_ORDER=PCI_BUS_ID."
                             : "";
  }

  gpu_list everything() {
    if (!found_.complete) {
      return unknown("NVML did not describe them all.");
    }
    return enumerate(devices(), doubt_about_order().empty());
  }

  // Like strtoul, CUDA takes the number that an entry starts with. It keeps 32 bits of it.
  const gpu* by_index(const std::string& entry) {
    char* end = nullptr;
    const auto index = static_cast<int>(std::strtoul(entry.c_str(), &end, 10));
    if (end == entry.c_str() || index < 0) {
      return nullptr;
    }
    if (!found_.complete) {
      doubt_ = "has an index, and NVML did not describe every GPU.";
      return nullptr;
    }
    const auto all = devices();
    const auto position = static_cast<std::size_t>(index);
    if (position >= std::max(all.size(), found_.gpus.size())) {
      return nullptr;
    }
    if (const std::string doubt = doubt_about_order(); !doubt.empty()) {
      doubt_ = "has an index, " + doubt;
    }
    return position < all.size() ? all[position] : nullptr;
  }

  const gpu* by_uuid(std::string_view entry) {
    const std::string digits = uuid_digits(entry);
    if (digits.empty()) {
      if (starts_with(entry, "MIG-GPU-") && has_instances()) {
        doubt_ = "has the old form of a MIG name. Give the instance's own UUID.";
      }
      return nullptr;
    }
    std::vector<const gpu*> matches;
    const auto consider = [&](const gpu& device) {
      if (starts_with(uuid_digits(device.uuid), digits)) {
        matches.push_back(&device);
      }
    };
    for (const gpu& device : found_.gpus) {
      consider(device);
      std::for_each(device.mig_instances.begin(), device.mig_instances.end(), consider);
    }
    if (!found_.complete && (matches.empty() || digits.size() < uuid_digit_count)) {
      doubt_ = "may name a GPU that NVML did not describe.";
    }
    if (matches.size() != 1) {
      return nullptr;
    }
    if (matches.front()->mig_mode != false) {
      doubt_ = "names a GPU that is, or may be, in MIG mode. Give an instance's UUID.";
    }
    return matches.front();
  }

  bool has_instances() const {
    return std::any_of(found_.gpus.begin(), found_.gpus.end(),
                       [](const gpu& device) { return !device.mig_instances.empty(); });
  }

  // By NVIDIA's MIG guide, a process sees one compute instance of each GPU instance. Before driver
  // 570 it sees a single one, and then no whole GPU.
  gpu_list enumerate(const std::vector<const gpu*>& named, bool in_order) {
    constexpr int cuda_of_driver_570 = 12080;
    const auto instance = std::find_if(
        named.begin(), named.end(), [](const gpu* device) { return !device->parent_uuid.empty(); });
    const bool choice = instance != named.end() && named.size() > 1;
    if (choice && !found_.cuda_version) {
      return unknown("under MIG it depends on the driver's version.");
    }
    std::vector<gpu> seen;
    for (const gpu* device : named) {
      const bool sibling = std::any_of(seen.begin(), seen.end(), [device](const gpu& other) {
        return !other.parent_uuid.empty() && other.parent_uuid == device->parent_uuid &&
               other.gpu_instance == device->gpu_instance;
      });
      if (!sibling &&
          (!choice || found_.cuda_version >= cuda_of_driver_570 || device == *instance)) {
        seen.push_back(*device);
      }
    }
    for (std::size_t i = 0; i < seen.size() && (in_order || seen.size() == 1); ++i) {
      seen[i].ordinal = static_cast<int>(i);
    }
    return seen;
  }

  const inventory& found_;
  diagnostics& diagnostics_;
  bool by_pci_ = false;
  std::string setting_;
  // Why the entry last looked up cannot be resolved.
  std::string doubt_;
};

}  // namespace smfit::detail::machine
