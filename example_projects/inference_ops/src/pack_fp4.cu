// Two floats to a byte. The instruction assembles only with a suffix, from 10.0 on.
__global__ void pack_fp4(unsigned char* packed, const float2* pairs) {
  const float2 pair = pairs[threadIdx.x];
  unsigned bits = 0;
  asm("{ .reg .b8 byte; cvt.rn.satfinite.e2m1x2.f32 byte, %1, %2; cvt.u32.u8 %0, byte; }"
      : "=r"(bits)
      : "f"(pair.y), "f"(pair.x));
  packed[threadIdx.x] = static_cast<unsigned char>(bits);
}
