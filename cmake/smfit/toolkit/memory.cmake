# The memory that a build may use on this machine, in MiB.

# The least of <memory> and the limits of this process's control groups, of either version. <root>
# goes before /proc and /sys.
function(_smfit_memory_limit out memory root)
  set(groups "")
  if(EXISTS "${root}/proc/self/cgroup")
    file(STRINGS "${root}/proc/self/cgroup" groups REGEX "^0::|[:,]memory[:,]")
  endif()
  foreach(group IN LISTS groups)
    set(folder "${root}/sys/fs/cgroup/memory")
    set(name memory.limit_in_bytes)
    if(group MATCHES "^0::")
      set(folder "${root}/sys/fs/cgroup")
      set(name memory.max)
    endif()
    # Any ancestor may hold the limit, and a container sees its own group at the top.
    string(REGEX MATCHALL "/[^/]+" steps "${group}")
    foreach(step "" ${steps})
      string(APPEND folder "${step}")
      if(EXISTS "${folder}/${name}")
        # No limit is written as "max", or as a number of 19 digits or more.
        file(STRINGS "${folder}/${name}" bytes)
        if(bytes LESS 1000000000000000000)
          math(EXPR limit "${bytes} >> 20")
          if(limit LESS memory)
            set(memory ${limit})
          endif()
        endif()
      endif()
    endforeach()
  endforeach()
  set(${out} ${memory} PARENT_SCOPE)
endfunction()
