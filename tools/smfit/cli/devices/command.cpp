// Shows the machine as tables or as JSON.

#include "cli/command.hpp"

#include <optional>
#include <string>
#include <vector>

#include "cli/diagnostics.hpp"
#include "machine/gpus.hpp"
#include "smfit/topology.hpp"
#include "util/json.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* help = R"(usage: smfit devices [--json]

Shows the GPUs that CUDA would see, the NUMA nodes, NICs and NVMe drives, and the distances between
them. It does not initialise CUDA. What cannot be found out is shown as "?".

  --json   print JSON
)";

constexpr const char* legend =
    R"(PIX: one PCIe switch.  PXB: several switches.  PHB: one host bridge.
NODE: host bridges of one NUMA node.  SYS: different NUMA nodes.
)";

template <class Number>
std::string number_cell(const std::optional<Number>& number) {
  return number ? std::to_string(*number) : "?";
}

std::string cell(const std::string& text) { return text.empty() ? "?" : text; }

std::string memory_cell(const std::optional<std::uint64_t>& bytes) {
  return bytes ? byte_size(*bytes) : "?";
}

// A number is CUDA's ordinal. Where that is unknown, the start of the UUID cannot pass for one.
std::string label(const gpu& device) {
  return device.ordinal ? "GPU" + std::to_string(*device.ordinal) : device.uuid.substr(0, 12);
}

void add_gpu_rows(table& rows, const std::vector<gpu>& gpus) {
  for (const gpu& device : gpus) {
    rows.push_back({label(device), cell(device.name),
                    device.capability ? to_string(*device.capability) : "?",
                    number_cell(device.cores), number_cell(device.clock_mhz),
                    memory_cell(device.memory_bytes), device.uuid});
    add_gpu_rows(rows, device.mig_instances);
  }
}

std::string gpu_table(const std::vector<gpu>& gpus) {
  table rows{{"gpu", "name", "capability", "cores", "MHz", "memory", "uuid"}};
  add_gpu_rows(rows, gpus);
  return text_table(rows, "", "lllrrr");
}

std::string distance_table(const topology& machine, const std::vector<gpu>& gpus) {
  table rows{{"device", "pci", "node", "cpus"}};
  const auto add = [&](const std::string& name, const pci_location& pci) {
    rows.push_back(
        {name, cell(pci.id), number_cell(pci.numa_node), cell(machine::cpu_ranges(pci.cpus))});
    for (const gpu& device : gpus) {
      rows.back().emplace_back(to_string(distance_between(pci, device.pci)));
    }
  };
  for (const gpu& device : gpus) {
    rows.front().push_back(label(device));
    add(label(device), device.pci);
  }
  for (const auto* devices : {&machine.nics, &machine.drives}) {
    for (const io_device& device : *devices) {
      add(device.name, device.pci);
    }
  }
  return rows.size() == 1 ? "" : "\n" + text_table(rows) + (gpus.empty() ? "" : legend);
}

std::string node_table(const topology& machine) {
  table rows{{"node", "cpus", "memory", "distances"}};
  for (const numa_node& node : machine.numa_nodes) {
    const auto distances =
        transformed(node.distances, [](int length) { return std::to_string(length); });
    rows.push_back({std::to_string(node.id),
                    node.cpus.empty() ? "-" : machine::cpu_ranges(node.cpus),
                    memory_cell(node.memory_bytes), cell(join(distances, " "))});
  }
  return "\n" + (rows.size() > 1 ? text_table(rows, "", "llr")
                                 : "CPUs: " + cell(machine::cpu_ranges(machine.cpus)) + "\n");
}

std::string as_tables(const topology& machine) {
  const std::vector<gpu>& gpus = machine.gpus ? *machine.gpus : machine.installed_gpus;
  std::string text;
  if (!machine.gpus) {
    text = gpus.empty() ? "The GPUs are unknown.\n"
                        : "Which GPUs CUDA sees is unknown. These are installed:\n";
  } else if (gpus.empty()) {
    text = "No GPU is visible (" + std::to_string(machine.installed_gpus.size()) + " installed).\n";
  }
  return text + (gpus.empty() ? "" : gpu_table(gpus)) + distance_table(machine, gpus) +
         node_table(machine);
}

json with_location(json object, const pci_location& pci) {
  object.add("pci_id", json::text_or_null(pci.id))
      .add("numa_node", pci.numa_node)
      .add("cpus", pci.cpus);
  return object;
}

json gpu_object(const gpu& device) {
  json object = with_location(json::object({{"uuid", device.uuid},
                                            {"name", json::text_or_null(device.name)},
                                            {"ordinal", device.ordinal},
                                            {"capability", json::spelled(device.capability)},
                                            {"cores", device.cores},
                                            {"clock_mhz", device.clock_mhz},
                                            {"memory_bytes", device.memory_bytes}}),
                              device.pci);
  object.add("parent_uuid", json::text_or_null(device.parent_uuid))
      .add("mig_mode", device.mig_mode)
      .add("mig_instances", json::list(device.mig_instances, gpu_object));
  return object;
}

json json_distances(const topology& machine, const std::vector<gpu>& gpus, const gpu& from) {
  json object = json::object({});
  const auto add = [&](const std::string& key, const pci_location& pci) {
    const pci_distance length = distance_between(from.pci, pci);
    object.add(key, length == pci_distance::unknown ? json() : json(to_string(length)));
  };
  for (const gpu& device : gpus) {
    add(device.uuid, device.pci);
  }
  for (const auto* devices : {&machine.nics, &machine.drives}) {
    for (const io_device& device : *devices) {
      add(device.name, device.pci);
    }
  }
  return object;
}

std::string as_json(const topology& machine) {
  const std::vector<gpu> gpus = machine.gpus.value_or(std::vector<gpu>());
  const auto visible = [&](const gpu& device) -> json {
    return gpu_object(device).add("distances", json_distances(machine, gpus, device));
  };
  const auto named = [](const io_device& device) {
    return with_location(json::object({{"name", device.name}}), device.pci);
  };
  const auto node = [](const numa_node& entry) {
    return json::object({{"id", entry.id},
                         {"cpus", entry.cpus},
                         {"memory_bytes", entry.memory_bytes},
                         {"distances", entry.distances}});
  };
  const auto said = [](const diagnostic& entry) {
    return json::object({{"severity", to_string(entry.severity)}, {"message", entry.message}});
  };
  return json::object({{"version", 1},
                       {"gpus_known", machine.gpus.has_value()},
                       {"gpus", json::list(gpus, visible)},
                       {"installed_gpus", json::list(machine.installed_gpus, gpu_object)},
                       {"numa_nodes", json::list(machine.numa_nodes, node)},
                       {"cpus", machine.cpus},
                       {"nics", json::list(machine.nics, named)},
                       {"drives", json::list(machine.drives, named)},
                       {"diagnostics", json::list(machine.diagnostics, said)}})
      .document();
}

int devices(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments, {{"--json"}});
  if (!options.operands().empty()) {
    throw usage_error("devices takes no argument, but got " + in_quotes(options.operands()[0]) +
                      ".");
  }
  const topology machine = machine::discover_machine();
  print_diagnostics(machine.diagnostics);
  print(options.has("--json") ? as_json(machine) : as_tables(machine));
  return machine::has_error(machine.diagnostics) ? exit_bad_input : exit_ok;
}

}  // namespace

extern const command devices_command{
    "devices", "show the GPUs, NICs and drives, and their distances", help, devices};

}  // namespace smfit::cli
