# Writes the bytes of the file <library> as the C++ file <source>.
file(READ "${library}" digits HEX)
file(SIZE "${library}" size)
string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
file(
  WRITE "${source}"
  "namespace smfit::os {\n"
  "extern const unsigned char preload_bytes[] = {${bytes}};\n"
  "extern const unsigned preload_size = ${size};\n"
  "}\n"
)
