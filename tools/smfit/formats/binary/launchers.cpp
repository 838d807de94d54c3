#include "formats/binary/launchers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "formats/binary/bytes.hpp"
#include "util/ranges.hpp"

namespace smfit::binary {
namespace {

constexpr std::size_t nowhere = static_cast<std::size_t>(-1);
constexpr std::uint64_t displacement_size = 4;

bool is_weak(const elf_symbol& symbol) {
  return symbol.binding() == STB_WEAK || symbol.binding() == STB_GNU_UNIQUE;
}

// This graph says which function or variable of an object refers to which. A node is an index into
// `nodes_`.
class reference_graph {
 public:
  explicit reference_graph(const elf_file& object) : object_(object), symbols_(object.symbols()) {
    for (const elf_symbol& symbol : symbols_) {
      const bool is_node = symbol.type() == STT_FUNC || symbol.type() == STT_OBJECT;
      if (is_node && symbol.section != 0 && symbol.st_size > 0) {
        nodes_.push_back(&symbol);
      }
    }
    std::stable_sort(nodes_.begin(), nodes_.end(), [](const auto* a, const auto* b) {
      return std::pair(a->section, a->st_value) < std::pair(b->section, b->st_value);
    });
    users_.resize(nodes_.size());
    registers_kernels_.resize(nodes_.size());
    for (const elf_section& section : object.sections()) {
      if (section.sh_type == SHT_RELA) {
        add_relocations(section);
      }
    }
    if (object.header().e_machine == EM_X86_64) {
      add_references_within_sections();
    }
  }

  std::map<std::string_view, weak_symbol> weak_symbols() const {
    std::vector<weak_symbol> facts(nodes_.size());
    const auto registers = [this](std::size_t user) { return registers_kernels_[user]; };
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const auto& users = users_[node];
      if (nodes_[node]->type() == STT_FUNC && util::any_of(users, registers)) {
        facts[node].is_kernel = true;
        mark_users(facts, node,
                   is_weak(*nodes_[node]) ? &weak_symbol::reaches_weak_kernel
                                          : &weak_symbol::reaches_local_kernel);
      }
    }
    std::map<std::string_view, weak_symbol> weak;
    for (const elf_symbol* symbol : nodes_) {
      if (is_weak(*symbol)) {
        weak[symbol->name()] = facts[node_at(symbol->section, symbol->st_value)];
      }
    }
    return weak;
  }

 private:
  // Of several names for one place, the last stands for all.
  std::size_t node_at(std::size_t section, std::uint64_t offset) const {
    const auto after = std::partition_point(nodes_.begin(), nodes_.end(), [&](const auto* node) {
      return std::pair(node->section, node->st_value) <= std::pair(section, offset);
    });
    const bool inside = after != nodes_.begin() && after[-1]->section == section &&
                        offset - after[-1]->st_value < after[-1]->st_size;
    return inside ? static_cast<std::size_t>(after - nodes_.begin()) - 1 : nowhere;
  }

  void add_relocations(const elf_section& table) {
    const bool is_x86 = object_.header().e_machine == EM_X86_64;
    for (const Elf64_Rela& relocation : object_.relocations(table)) {
      const std::size_t user = node_at(table.sh_info, relocation.r_offset);
      if (user == nowhere || ELF64_R_SYM(relocation.r_info) >= symbols_.size()) {
        continue;
      }
      const elf_symbol& named = symbols_[ELF64_R_SYM(relocation.r_info)];
      std::uint64_t offset = named.st_value;
      if (named.type() == STT_SECTION) {
        const auto type = ELF64_R_TYPE(relocation.r_info);
        const bool from_next = is_x86 && (type == R_X86_64_PC32 || type == R_X86_64_PLT32);
        offset +=
            static_cast<std::uint64_t>(relocation.r_addend) + (from_next ? displacement_size : 0);
      }
      if (const std::size_t used = node_at(named.section, offset); used != nowhere) {
        users_[used].push_back(user);
      } else if (std::strcmp(named.name_start, "__cudaRegisterFunction") == 0) {
        registers_kernels_[user] = true;
      }
    }
  }

  // The assembler fills these in itself, and leaves no relocation. Bytes that only look like such
  // an instruction would also have to give the very start of a function.
  void add_references_within_sections() {
    for (std::size_t user = 0; user < nodes_.size(); ++user) {
      const elf_symbol& function = *nodes_[user];
      const bool overlaps = user + 1 < nodes_.size() &&
                            nodes_[user + 1]->section == function.section &&
                            nodes_[user + 1]->st_value - function.st_value < function.st_size;
      if (function.type() != STT_FUNC || overlaps) {
        continue;
      }
      const std::string_view section = object_.contents(object_.section(function.section));
      const auto code = slice(section, function.st_value, function.st_size, "a function");
      for (std::size_t end = displacement_size; end <= code.size(); ++end) {
        const std::int64_t distance = load<std::int32_t>(code, end - displacement_size, "");
        const std::uint64_t place = function.st_value + end + static_cast<std::uint64_t>(distance);
        // Zeros await a relocation, and near the end they would point at the next function.
        if (distance == 0 || place >= section.size()) {
          continue;
        }
        const std::size_t used = node_at(function.section, place);
        if (used != nowhere && nodes_[used]->st_value == place && is_operand(code, end)) {
          users_[used].push_back(user);
        }
      }
    }
  }

  // Whether the four bytes before `end` follow a call, a jump, or the lea of an address.
  static bool is_operand(std::string_view code, std::size_t end) {
    const auto before = [&](std::size_t count) -> unsigned {
      const std::size_t back = displacement_size + count;
      return back <= end ? static_cast<unsigned char>(code[end - back]) : 0;
    };
    return before(1) == 0xE8 || before(1) == 0xE9 ||
           (before(2) == 0x0F && (before(1) & 0xF0) == 0x80) ||
           (before(2) == 0x8D && (before(1) & 0xC7) == 0x05);
  }

  // A strong symbol has one definition, so all its callers get the same kernel.
  void mark_users(std::vector<weak_symbol>& facts, std::size_t kernel,
                  bool weak_symbol::*mark) const {
    for (std::vector<std::size_t> pending{kernel}; !pending.empty();) {
      const std::size_t node = pending.back();
      pending.pop_back();
      if (nodes_[node]->binding() != STB_GLOBAL && !std::exchange(facts[node].*mark, true)) {
        util::append(pending, users_[node]);
      }
    }
  }

  const elf_file& object_;
  const std::vector<elf_symbol> symbols_;
  std::vector<const elf_symbol*> nodes_;
  std::vector<std::vector<std::size_t>> users_;
  std::vector<bool> registers_kernels_;
};

}  // namespace

std::map<std::string_view, weak_symbol> weak_symbols(const elf_file& object) {
  return reference_graph(object).weak_symbols();
}

}  // namespace smfit::binary
