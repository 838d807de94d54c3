# make GPUS="8.0 9.0 12.0+PTX". It needs GNU Make 4.2.
NVCC ?= nvcc
GPUS ?=

# $(shell) ignores the exit status. 1 means that the kernel is left out, and more is an error.
check = $(if $(filter 0 1,$(.SHELLSTATUS)),,$(error smfit flags has failed))
flags = $(shell smfit flags --nvcc "$(NVCC)" --gpus "$(GPUS)" $1)$(check)

hopper_flags := $(call flags,--archs 9.0a)
generic_flags := $(call flags,--archs 7.5+PTX --fallback-for 9.0a)
kernels := $(strip $(foreach kernel,hopper generic,$(if $($(kernel)_flags),$(kernel))))

build/row_sums: build/main.o $(kernels:%=build/%.o)
	"$(NVCC)" --no-device-link $^ -o $@

build/main.o: src/main.cpp src/launchers.hpp build/flags.txt
	"$(NVCC)" -std=c++17 $(kernels:%=-DHAS_%) -c $< -o $@

build/%.o: src/%.cu src/launchers.hpp build/flags.txt
	"$(NVCC)" -std=c++17 $($*_flags) -c $< -o $@

# This file changes with the flags, so that other GPUs give other objects.
all_flags := $(hopper_flags) / $(generic_flags)
build/flags.txt: always
	@mkdir -p build
	@echo '$(all_flags)' | cmp -s - $@ || echo '$(all_flags)' > $@

.PHONY: always
