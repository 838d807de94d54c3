# State lives in records: global properties named <record>.<field>. A record's name is its handle,
# and starts with _smfit.<kind>. All records of one kind are written by one folder, which declares
# their fields as docs/code.md says.
#
# record records  This counts the records, to give each its number.
# record root  This is the folder of the smfit package.
# record version  This is the version of smfit that is loaded.

function(_smfit_new_record out kind)
  get_property(count GLOBAL PROPERTY _smfit.records)
  math(EXPR count "${count} + 1")
  set_property(GLOBAL PROPERTY _smfit.records ${count})
  set(${out} _smfit.${kind}.${count} PARENT_SCOPE)
endfunction()

set_property(GLOBAL PROPERTY _smfit.records 0)

# _smfit_get(<record> <field>...) sets variables of the fields' names. A missing field is empty.
function(_smfit_get record)
  foreach(field IN LISTS ARGN)
    get_property(_smfit_value GLOBAL PROPERTY "${record}.${field}")
    set(${field} "${_smfit_value}" PARENT_SCOPE)
  endforeach()
endfunction()

# One field, into a variable of another name.
function(_smfit_field out record field)
  get_property(_smfit_value GLOBAL PROPERTY "${record}.${field}")
  set(${out} "${_smfit_value}" PARENT_SCOPE)
endfunction()

# _smfit_put(<record> <variable>...) stores variables in the fields of their names.
function(_smfit_put _smfit_record)
  foreach(_smfit_name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY "${_smfit_record}.${_smfit_name}" "${${_smfit_name}}")
  endforeach()
endfunction()

function(_smfit_set record field value)
  set_property(GLOBAL PROPERTY "${record}.${field}" "${value}")
endfunction()

# _smfit_copy(<record> <other> <field>...) stores those fields of the other record.
function(_smfit_copy record other)
  foreach(field IN LISTS ARGN)
    _smfit_field(value "${other}" ${field})
    _smfit_set("${record}" ${field} "${value}")
  endforeach()
endfunction()

# A field grows in place, where a variable is copied on each append.
function(_smfit_append record field items)
  set_property(GLOBAL APPEND PROPERTY "${record}.${field}" "${items}")
endfunction()

# Reads a field in which something long was collected, and empties it.
function(_smfit_take out record field)
  _smfit_field(value "${record}" "${field}")
  set_property(GLOBAL PROPERTY "${record}.${field}" "")
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# <out> is true only the first time that a record is asked about <key>.
function(_smfit_first_time out record key)
  get_property(seen GLOBAL PROPERTY "${record}.${key}" SET)
  if(seen)
    set(${out} 0 PARENT_SCOPE)
  else()
    set_property(GLOBAL PROPERTY "${record}.${key}" 1)
    set(${out} 1 PARENT_SCOPE)
  endif()
endfunction()
