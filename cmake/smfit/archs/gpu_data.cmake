# Reads include/smfit/gpus.def into the _smfit.data.* properties.
#
# record data  This holds the facts of gpus.def.
#   capabilities, tegra  These list all known GPUs, and the Tegra parts among them.
#   old_numbers, renamed.<number>
#     These list the numbers that GPUs once had, and give each one's present number.
#   first_with.<suffix>  This is the lowest GPU that has the suffix.
#   names, name.<key>, generation:<name>
#     These list the names of products and generations, and give what each stands for.
#   words_before, words_after, words_after_dash, words_after_gap
#     These words may stand around the name of a product.

function(_smfit_load_gpu_data file)
  file(STRINGS "${file}" records REGEX "^SMFIT_")
  foreach(record IN LISTS records)
    string(REGEX MATCHALL "[^\"(), ]+" values "${record}")
    list(POP_FRONT values kind)
    if(kind STREQUAL "SMFIT_CAPABILITIES")
      set_property(GLOBAL APPEND PROPERTY _smfit.data.capabilities ${values})
    elseif(kind STREQUAL "SMFIT_TEGRA")
      set_property(GLOBAL APPEND PROPERTY _smfit.data.tegra ${values})
    elseif(kind STREQUAL "SMFIT_RENAME")
      list(POP_FRONT values old new)
      set_property(GLOBAL APPEND PROPERTY _smfit.data.old_numbers ${old})
      set_property(GLOBAL PROPERTY _smfit.data.renamed.${old} ${new})
    elseif(kind STREQUAL "SMFIT_SUFFIX")
      list(POP_FRONT values suffix)
      set_property(GLOBAL PROPERTY _smfit.data.first_with.${suffix} ${values})
    elseif(kind STREQUAL "SMFIT_GENERATION")
      list(POP_FRONT values name)
      string(TOLOWER ${name} key)
      set_property(GLOBAL APPEND PROPERTY _smfit.data.names ${name})
      set_property(GLOBAL PROPERTY _smfit.data.name.${key} generation:${name})
      set_property(GLOBAL PROPERTY _smfit.data.generation:${name} ${values})
    elseif(kind STREQUAL "SMFIT_PRODUCTS")
      list(POP_FRONT values capability)
      set_property(GLOBAL APPEND PROPERTY _smfit.data.names ${values})
      string(TOLOWER "${values}" keys)
      foreach(key IN LISTS keys)
        set_property(GLOBAL PROPERTY _smfit.data.name.${key} ${capability})
      endforeach()
    elseif(kind STREQUAL "SMFIT_NAME_WORDS")
      list(POP_FRONT values place)
      set_property(GLOBAL APPEND PROPERTY _smfit.data.words_${place} ${values})
    endif()
  endforeach()
endfunction()

# A GPU's present number. The rules compare these, so that they hold on every toolkit.
function(_smfit_present_number out number)
  get_property(_smfit_renamed GLOBAL PROPERTY _smfit.data.renamed.${number})
  if(DEFINED _smfit_renamed)
    set(number ${_smfit_renamed})
  endif()
  set(${out} ${number} PARENT_SCOPE)
endfunction()
