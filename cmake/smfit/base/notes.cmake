# A note is something that the report should say. It is data until emit/wording.cmake words it.
#
# record note.<id>  This is one note.
#   kind  This chooses its sentence.
#   names, value.<name>  These are the values that go into the sentence.

# _smfit_note(<record> <kind> [<name> <value>]...) adds a note to the field "notes" of a record.
function(_smfit_note record kind)
  _smfit_new_record(note note)
  set(names "")
  set(index 2)
  while(index LESS ARGC)
    set(name ${ARGV${index}})
    math(EXPR index "${index} + 1")
    _smfit_set(${note} value.${name} "${ARGV${index}}")
    list(APPEND names ${name})
    math(EXPR index "${index} + 1")
  endwhile()
  _smfit_put(${note} kind names)
  _smfit_append("${record}" notes ${note})
endfunction()
