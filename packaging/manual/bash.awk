# Writes the completion script for bash.

function spellings(p, o, prefix, separator) {
  return (short[p, o] ? prefix short[p, o] separator : "") prefix long[p, o]
}

function complete_values(p,    o) {
  for (o = 1; o <= options[p]; o++) {
    if (!choices(value[p, o])) continue
    printf "    %s) words='%s' ;;\n", spellings(p, o, name[p] ":", " | "), choices(value[p, o])
  }
}

function complete_options(p,    o, all) {
  for (o = 1; o <= options[p]; o++) all = all spellings(p, o, "", " ") " "
  printf "    %s:-*) words='%s--help' ;;\n", name[p], all
}

END {
  for (p = 1; p <= last; p++) commands = commands name[p] " "
  print "# Completion for " version ", generated from its --help."
  print "_heapcensus() {"
  print "  local command=${COMP_WORDS[1]} word=$2 previous=$3 words="
  print "  COMPREPLY=()"
  print "  [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0"
  print "  ((COMP_CWORD > 1)) || command="
  print "  case $command:$previous in"
  print "    :*) words='" commands "--help --version' ;;"
  for (p = 1; p <= last; p++) complete_values(p)
  print "  esac"
  print "  [[ $words ]] || case $command:$word in"
  for (p = 1; p <= last; p++) complete_options(p)
  print "  esac"
  print "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
  print "}"
  print "complete -o default -F _heapcensus heapcensus"
}
