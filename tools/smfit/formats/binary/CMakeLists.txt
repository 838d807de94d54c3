_smfit_program_sources(
  coff_host.cpp
  cubin.cpp
  cuobjdump.cpp
  demangle.cpp
  elf.cpp
  elf_host.cpp
  fatbin.cpp
  foreign.cpp
  launchers.cpp
  modules.cpp
  names.cpp
  stand_ins.cpp
  static_archive.cpp
  twins.cpp
  unpacker.cpp
  HOT embedded.cpp
  FULL kernel_sizes.cpp
)
