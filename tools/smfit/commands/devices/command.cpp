// smfit devices: the machine as tables or as JSON.

#include "common/command.hpp"

#include <optional>
#include <string>
#include <vector>

#include "common/options.hpp"
#include "common/text.hpp"
#include "machine/survey.hpp"
#include "smfit/topology.hpp"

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
std::string number_or(const std::optional<Number>& number, const char* unknown) {
  return number ? std::to_string(*number) : unknown;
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
                    number_or(device.cores, "?"), number_or(device.clock_mhz, "?"),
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
    rows.push_back({name, cell(pci.id), number_or(pci.numa_node, "?"), cell(cpu_ranges(pci.cpus))});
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
    std::vector<std::string> distances;
    distances.reserve(node.distances.size());
    for (const int length : node.distances) {
      distances.push_back(std::to_string(length));
    }
    rows.push_back({std::to_string(node.id), node.cpus.empty() ? "-" : cpu_ranges(node.cpus),
                    memory_cell(node.memory_bytes), cell(join(distances, " "))});
  }
  return "\n" + (rows.size() > 1 ? text_table(rows, "", "llr")
                                 : "CPUs: " + cell(cpu_ranges(machine.cpus)) + "\n");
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

// Writes the members of one JSON object. A value is JSON already.
class json_object {
 public:
  json_object& add(const std::string& key, const std::string& value) {
    members_ += (members_.empty() ? "" : separator_) + json_string(key) + ": " + value;
    return *this;
  }

  json_object& one_member_a_line() {
    separator_ = ",\n ";
    return *this;
  }

  std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
  const char* separator_ = ", ";
};

std::string text_or_null(const std::string& text) {
  return text.empty() ? "null" : json_string(text);
}

template <class Item, class Write>
std::string json_list(const std::vector<Item>& items, const char* separator, Write write) {
  std::string text;
  for (const Item& item : items) {
    text.append(text.empty() ? "" : separator).append(write(item));
  }
  return "[" + text + "]";
}

std::string json_numbers(const std::vector<int>& numbers) {
  return json_list(numbers, ", ", [](int number) { return std::to_string(number); });
}

json_object& add_location(json_object& object, const pci_location& pci) {
  return object.add("pci_id", text_or_null(pci.id))
      .add("numa_node", number_or(pci.numa_node, "null"))
      .add("cpus", json_numbers(pci.cpus));
}

json_object gpu_object(const gpu& device) {
  const char* mig_mode = device.mig_mode == true ? "true" : "false";
  json_object object;
  object.add("uuid", json_string(device.uuid))
      .add("name", text_or_null(device.name))
      .add("ordinal", number_or(device.ordinal, "null"))
      .add("capability", text_or_null(device.capability ? to_string(*device.capability) : ""))
      .add("cores", number_or(device.cores, "null"))
      .add("clock_mhz", number_or(device.clock_mhz, "null"))
      .add("memory_bytes", number_or(device.memory_bytes, "null"));
  return add_location(object, device.pci)
      .add("parent_uuid", text_or_null(device.parent_uuid))
      .add("mig_mode", device.mig_mode ? mig_mode : "null")
      .add("mig_instances", json_list(device.mig_instances, ",\n   ", [](const gpu& instance) {
             return gpu_object(instance).text();
           }));
}

std::string json_distances(const topology& machine, const std::vector<gpu>& gpus, const gpu& from) {
  json_object object;
  const auto add = [&](const std::string& key, const pci_location& pci) {
    const pci_distance length = distance_between(from.pci, pci);
    object.add(key, text_or_null(length == pci_distance::unknown ? "" : to_string(length)));
  };
  for (const gpu& device : gpus) {
    add(device.uuid, device.pci);
  }
  for (const auto* devices : {&machine.nics, &machine.drives}) {
    for (const io_device& device : *devices) {
      add(device.name, device.pci);
    }
  }
  return object.text();
}

std::string as_json(const topology& machine) {
  constexpr const char* next = ",\n  ";
  const std::vector<gpu> gpus = machine.gpus.value_or(std::vector<gpu>());
  const auto visible = [&](const gpu& device) {
    return gpu_object(device).add("distances", json_distances(machine, gpus, device)).text();
  };
  const auto installed = [](const gpu& device) { return gpu_object(device).text(); };
  const auto named = [](const io_device& device) {
    return add_location(json_object().add("name", json_string(device.name)), device.pci).text();
  };
  const auto node = [](const numa_node& entry) {
    return json_object()
        .add("id", std::to_string(entry.id))
        .add("cpus", json_numbers(entry.cpus))
        .add("memory_bytes", number_or(entry.memory_bytes, "null"))
        .add("distances", json_numbers(entry.distances))
        .text();
  };
  const auto said = [](const diagnostic& entry) {
    return json_object()
        .add("severity", json_string(to_string(entry.severity)))
        .add("message", json_string(entry.message))
        .text();
  };
  json_object top;
  top.one_member_a_line()
      .add("version", "1")
      .add("gpus_known", machine.gpus ? "true" : "false")
      .add("gpus", json_list(gpus, next, visible))
      .add("installed_gpus", json_list(machine.installed_gpus, next, installed))
      .add("numa_nodes", json_list(machine.numa_nodes, next, node))
      .add("cpus", json_numbers(machine.cpus))
      .add("nics", json_list(machine.nics, next, named))
      .add("drives", json_list(machine.drives, next, named))
      .add("diagnostics", json_list(machine.diagnostics, next, said));
  return top.text() + "\n";
}

int devices(const std::vector<std::string>& arguments) {
  const options given(arguments, {{"--json"}});
  if (!given.operands().empty()) {
    throw usage_error("devices takes no argument, but got " + in_quotes(given.operands()[0]) + ".");
  }
  const topology machine = survey();
  const bool failed = report(machine.diagnostics);
  print(given.has("--json") ? as_json(machine) : as_tables(machine));
  return failed ? exit_bad_input : exit_ok;
}

}  // namespace

extern const command devices_command{
    "devices", "show the GPUs, NICs and drives, and their distances", help, devices};

}  // namespace smfit::cli
