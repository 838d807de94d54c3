#include "check/table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "formats/binary/names.hpp"
#include "formats/plan_file/plan.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {

// The contents of a module are its kernels, each with the images that hold it.
struct module_contents {
  std::map<std::string, std::vector<image>> holders;
  std::vector<image> opened;

  bool lacks(const std::string& symbol, const image& code) const {
    const auto kernel = holders.find(symbol);
    return kernel != holders.end() && util::contains(opened, code) &&
           !util::contains(kernel->second, code);
  }

  bool is_in_every_image(const std::string& symbol) const {
    const auto kernel = holders.find(symbol);
    return kernel == holders.end() || kernel->second.size() == opened.size();
  }
};

namespace {

module_contents contents_of(const cuda_module& module, binary::image_reader& reader,
                            const kernel_table::cubin_visitor& visit) {
  module_contents contents;
  for (const stored_image& stored : module.images) {
    if (!unpacker::can_open(stored) || stored.is_tile_ir) {
      continue;
    }
    const std::string_view bytes = reader.open(stored);
    binary::image_symbols symbols;
    if (stored.code.kind == image_kind::cubin) {
      const binary::elf_file cubin(bytes);
      symbols = binary::cubin_symbols(cubin);
      if (visit) {
        visit(cubin, stored.code.arch);
      }
    } else {
      symbols = binary::ptx_symbols(bytes);
    }
    contents.opened.push_back(stored.code);
    for (std::string& symbol : symbols.kernels) {
      contents.holders[std::move(symbol)].push_back(stored.code);
    }
  }
  return contents;
}

// The modules are read in shares, each with one buffer.
std::vector<module_contents> contents_of(const built_file& file, const unpacker& tools,
                                         const kernel_table::cubin_visitor& visit) {
  constexpr std::size_t most_shares = 64;
  constexpr std::size_t bytes_worth_a_share = std::size_t{128} << 10;
  std::vector<module_contents> contents(file.modules.size());
  const std::size_t shares = std::min(most_shares, (file.bytes.size() / bytes_worth_a_share) + 1);
  util::in_parallel(shares, binary::unpacking_threads(), [&](std::size_t share) {
    binary::image_reader reader(tools);
    for (std::size_t index = share; index < contents.size(); index += shares) {
      contents[index] = contents_of(file.modules[index], reader, visit);
    }
  });
  return contents;
}

}  // namespace

class table_reader {
 public:
  table_reader(kernel_table& table, const built_file& file, const unpacker& tools)
      : table_(table), file_(file), tools_(tools), judge_(file, tools) {}

  void read(depth how_deep, const kernel_table::cubin_visitor& visit) {
    std::vector<std::size_t> judged;
    for (std::size_t index = 0; index < file_.modules.size(); ++index) {
      if (judge_.stands_for_itself(index)) {
        judged.push_back(index);
      }
    }
    const auto is_empty = [&](std::size_t index) {
      return how_deep != depth::headers && judge_.is_empty(index);
    };
    table_.defines_nothing_ = util::all_of(judged, is_empty);
    for (const std::size_t index : judged) {
      add_module(index, !table_.defines_nothing_ && is_empty(index));
    }
    if (how_deep == depth::kernels) {
      contents_ = contents_of(file_, tools_, visit);
      add_links_with_own_kernels();
      name_all_kernels();
    }
  }

 private:
  void add_module(std::size_t index, bool is_empty) {
    const cuda_module& module = file_.modules[index];
    module_set set{judge_.codes(index),
                   plan_file::matching_form(module),
                   module.has_tile_code,
                   module.is_embedded,
                   is_empty,
                   !judge_.stands_for_itself(index)};
    const auto find_launches = [&] {
      for (const capability gpu : table_.gpus_) {
        set.launches.push_back(judge_.launch_on(index, gpu));
      }
    };
    // Without a device link, the images alone decide what is launched.
    if (judge_.link_of(index) && !is_empty) {
      find_launches();
    }
    const std::tuple kind(set.has_tile_code, set.is_embedded, is_empty, module.unknown_entries > 0,
                          module.in_device_link, set.is_device_link);
    const auto [place, is_new] =
        places_.try_emplace({set.images, set.asked_for, set.launches, kind}, table_.sets_.size());
    if (is_new) {
      if (set.launches.empty()) {
        find_launches();
      }
      table_.sets_.push_back(std::move(set));
    }
    const auto offset = static_cast<std::uint64_t>(
        module.is_embedded ? module.bytes.data() - file_.bytes.data() : 0);
    table_.sets_[place->second].modules.push_back(
        {index, judge_.link_of(index), offset, false, {kernel_row()}});
  }

  // LTO code names no kernels, so a device link has rows for those that its modules do not name.
  void add_links_with_own_kernels() {
    for (std::size_t index = 0; index < contents_.size(); ++index) {
      if (judge_.link_of(index)) {
        for (const auto& kernel : contents_[index].holders) {
          named_before_link_.insert(kernel.first);
        }
      }
    }
    const auto is_own = [this](const auto& kernel) {
      return named_before_link_.count(kernel.first) == 0;
    };
    for (std::size_t index = 0; index < contents_.size(); ++index) {
      const auto& kernels = contents_[index].holders;
      if (!judge_.stands_for_itself(index) && util::any_of(kernels, is_own)) {
        add_module(index, false);
      }
    }
  }

  std::vector<capability> gpus_without(const std::string& symbol, const module_set& set,
                                       const module_row& module) const {
    const module_contents& unlinked = contents_[module.index];
    const module_contents& linked = contents_[module.link.value_or(module.index)];
    std::vector<capability> gpus;
    if (unlinked.is_in_every_image(symbol) && linked.is_in_every_image(symbol)) {
      return gpus;
    }
    for (std::size_t column = 0; column < set.launches.size(); ++column) {
      const launch& launched = set.launches[column];
      if (launched.loaded &&
          (launched.is_from_link ? linked : unlinked).lacks(symbol, *launched.loaded)) {
        gpus.push_back(table_.gpus_[column]);
      }
    }
    return gpus;
  }

  void name_all_kernels() {
    binary::host_strings registered(file_);
    for (module_set& set : table_.sets_) {
      for (module_row& module : set.modules) {
        std::vector<kernel_row> kernels;
        for (const auto& [symbol, codes] : contents_[module.index].holders) {
          if (set.is_device_link && named_before_link_.count(symbol) > 0) {
            continue;
          }
          // A kernel that only some passes see, and the host's pass does not, has no launch.
          std::vector<capability> gpus = gpus_without(symbol, set, module);
          if (gpus.empty() || set.is_embedded || file_.is_bare || registered.has(symbol)) {
            kernels.push_back({symbol, std::move(gpus)});
          }
        }
        module.is_read = true;
        if (!kernels.empty()) {
          module.kernels = std::move(kernels);
        }
      }
    }
  }

  using set_key = std::tuple<std::vector<image>, std::vector<image>, std::vector<launch>,
                             std::tuple<bool, bool, bool, bool, bool, bool>>;

  kernel_table& table_;
  const built_file& file_;
  const unpacker& tools_;
  judge judge_;
  std::map<set_key, std::size_t> places_;
  std::vector<module_contents> contents_;
  std::set<std::string_view> named_before_link_;
};

kernel_table::kernel_table(const built_file& file, const unpacker& tools,
                           std::vector<capability> gpus, depth how_deep, const cubin_visitor& visit)
    : gpus_(util::sorted(std::move(gpus))) {
  table_reader(*this, file, tools).read(how_deep, visit);
  std::stable_sort(sets_.begin(), sets_.end(), [](const module_set& left, const module_set& right) {
    return left.images < right.images;
  });
}

launch kernel_table::on(const module_set& set, capability gpu) const {
  const auto place = std::lower_bound(gpus_.begin(), gpus_.end(), gpu);
  return place != gpus_.end() && *place == gpu
             ? set.launches[static_cast<std::size_t>(place - gpus_.begin())]
             : launch();
}

launch kernel_table::on(const module_set& set, const kernel_row& kernel, capability gpu) const {
  return util::contains(kernel.missing_on, gpu)
             ? launch{verdict::none, std::nullopt, lack_of_code::not_in_image}
             : on(set, gpu);
}

}  // namespace smfit::check
