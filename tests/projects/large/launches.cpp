#include <cstdio>
#include <vector>

namespace {

std::vector<int (*)()>& launches() {
  static std::vector<int (*)()> all;
  return all;
}

}  // namespace

bool add_launch(int (*launch)()) noexcept {
  launches().push_back(launch);
  return true;
}

extern "C" void launch_all() {
  int right = 0;
  for (const auto launch : launches()) {
    right += launch() == 7 ? 1 : 0;
  }
  std::printf("%d of %zu modules ran\n", right, launches().size());
}
