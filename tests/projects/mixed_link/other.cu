__global__ void other() {}

void launch_other() { other<<<1, 1>>>(); }
