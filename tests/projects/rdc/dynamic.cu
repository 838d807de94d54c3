__global__ void kernel_child(char* out) { *out = 'd'; }

// NOLINTNEXTLINE(modernize-use-nullptr): it is in the code that clang makes of the launch
__global__ void kernel_parent(char* out) { kernel_child<<<1, 1>>>(out); }

void launch_dynamic(char* out) { kernel_parent<<<1, 1>>>(out); }
