# Generated files.

# The text is substituted once, so nothing in it is read as a variable.
function(_smfit_write_if_changed path text)
  file(CONFIGURE OUTPUT "${path}" CONTENT "@text@" @ONLY)
endfunction()
