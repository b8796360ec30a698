# Writes the completion function for zsh.

function quoted(words) {
  gsub(/'/, "'\"'\"'", words)
  return "'" words "'"
}

function action(words) {
  if (choices(words)) return "(" choices(words) ")"
  if (words == "FOLDER") return "_directories"
  return words ~ /^(FILE|PROGRAM|OUT)/ ? "_files" : " "
}

function specification(p, o, spelling,    help) {
  help = meaning[p, o]
  gsub(/[][]/, "", help)
  if (help ~ /may be repeated/) spelling = "*" spelling
  return quoted(spelling "[" help "]" (value[p, o] ? ":value:" action(value[p, o]) : ""))
}

function complete_command(p,    o) {
  print "  " name[p] ") _arguments -S \\"
  for (o = 1; o <= options[p]; o++) {
    if (short[p, o]) print "    " specification(p, o, short[p, o]) " \\"
    print "    " specification(p, o, long[p, o]) " \\"
  }
  print "    '--help[describe this command]' '*:file:_files' ;;"
}

END {
  print "#compdef heapcensus"
  print "# Completion for " version ", generated from its --help."
  print "if ((CURRENT == 2)); then"
  print "  local -a commands=("
  for (p = 1; p <= last; p++) print "    " quoted(name[p] ":" summary[name[p]])
  print "  )"
  print "  _describe command commands"
  print "  return"
  print "fi"
  print "shift words"
  print "((CURRENT--))"
  print "case $words[1] in"
  for (p = 1; p <= last; p++) complete_command(p)
  print "esac"
}
