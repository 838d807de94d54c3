#include "diff/kernels.hpp"

#include <algorithm>

#include "formats/binary/names.hpp"

namespace smfit::diff {

using check::verdict;

// With fewer copies and none that lacks the GPU, a template has only moved into fewer files.
bool is_loss(const launches& before, const launches& after) {
  if (before.with_code == 0) {
    return before.perhaps > 0 && after.with_code + after.perhaps == 0;
  }
  return after.with_code == 0 ||
         (after.with_code < before.with_code &&
          after.without_code + after.perhaps > before.without_code + before.perhaps);
}

kernel_map::kernel_map(const binary::built_file& file, const binary::unpacker& tools,
                       const std::vector<capability>& gpus)
    : gpus_(gpus) {
  check::judge modules(file, tools);
  binary::image_reader reader(tools);
  for (std::size_t index = 0; index < file.modules.size(); ++index) {
    add_module(file, index, modules, reader);
  }
}

void kernel_map::add_module(const binary::built_file& file, std::size_t index,
                            check::judge& modules, binary::image_reader& reader) {
  // A source may define a kernel for some architectures only.
  std::map<std::string, std::vector<image>> holders;
  std::vector<image> opened;
  for (const binary::stored_image& stored : file.modules[index].images) {
    if (!binary::unpacker::can_open(stored) || stored.is_tile_ir) {
      continue;
    }
    const std::string_view bytes = reader.open(stored);
    binary::image_symbols symbols;
    if (stored.code.kind == image_kind::cubin) {
      const binary::elf_file cubin(bytes);
      sizes_.add(cubin, stored.code.arch);
      symbols = binary::cubin_symbols(cubin);
    } else {
      symbols = binary::ptx_symbols(bytes);
    }
    opened.push_back(stored.code);
    for (std::string& symbol : symbols.kernels) {
      holders[std::move(symbol)].push_back(stored.code);
    }
  }
  if (!modules.stands_for_itself(index) || modules.is_empty(index)) {
    return;
  }
  if (holders.empty()) {
    holders[""] = opened;
  }
  fate of_module;
  for (const capability gpu : gpus_) {
    const check::module_fit fit = modules.fit(index, gpu);
    of_module.emplace_back(fit.outcome, fit.loaded);
  }
  const auto has = [](const std::vector<image>& codes, const image& code) {
    return std::find(codes.begin(), codes.end(), code) != codes.end();
  };
  for (const auto& [symbol, codes] : holders) {
    fate own = of_module;
    for (auto& [outcome, loaded] : own) {
      if (loaded && has(opened, *loaded) && !has(codes, *loaded)) {
        outcome = verdict::none;
        loaded.reset();
      }
    }
    if (fates_.empty() || fates_.back() != own) {
      fates_.push_back(std::move(own));
    }
    kernel& entry = kernels_[binary::kernel_key(symbol)];
    entry.symbol = symbol;
    entry.copies.push_back(fates_.size() - 1);
  }
}

launches kernel_map::on(const std::string& key, capability gpu) const {
  launches found;
  const auto entry = kernels_.find(key);
  const auto place = std::lower_bound(gpus_.begin(), gpus_.end(), gpu);
  if (entry == kernels_.end() || place == gpus_.end() || *place != gpu) {
    return found;
  }
  for (const std::size_t copy : entry->second.copies) {
    const auto& [outcome, loaded] = fates_[copy][static_cast<std::size_t>(place - gpus_.begin())];
    const bool is_doubtful = outcome == verdict::not_guaranteed;
    ++(loaded ? found.with_code : is_doubtful ? found.perhaps : found.without_code);
    found.loaded = found.loaded ? found.loaded : loaded;
  }
  return found;
}

}  // namespace smfit::diff
