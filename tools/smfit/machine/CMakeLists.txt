_smfit_program_sources(LINUX choice.cpp gpus.cpp)
