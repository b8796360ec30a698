# Writes heapcensus.1.

function roff(words) {
  gsub(/\\/, "\\e", words)
  gsub(/-/, "\\-", words)
  gsub(/'/, "\\(aq", words)
  gsub(/`/, "\\(ga", words)
  gsub(/~/, "\\(ti", words)
  return words ~ /^\./ ? "\\&" words : words
}

function paragraphs(body,    lines, count, i, is_new) {
  count = split(body, lines, "\n")
  for (i = 1; i <= count; i++) {
    if (lines[i] != "" && is_new) print ".PP"
    if (lines[i] != "") print roff(lines[i])
    is_new = lines[i] == ""
  }
}

function example_block(body,    lines, count, i) {
  print ".PP\n.EX"
  count = split(body, lines, "\n")
  for (i = 1; i < count; i++) print roff(lines[i])
  print ".EE"
}

function item(term, body) { print ".TP\n" term "\n" roff(body) }

function bold(words) { return "\\fB" roff(words) "\\fR" }

function describe_command(p,    o, term) {
  print ".SS " roff(usage[p])
  paragraphs(substr(text[p], 2))
  for (o = 1; o <= options[p]; o++) {
    term = (short[p, o] ? bold(short[p, o]) ", " : "") bold(long[p, o])
    item(term (value[p, o] ? " \\fI" roff(value[p, o]) "\\fR" : ""), meaning[p, o])
  }
  example_block(examples[p])
}

END {
  print ".TH HEAPCENSUS 1 \"\" \"" version "\"\n.nh\n.ad l"
  print ".SH NAME\nheapcensus \\- find what fills a heap, what grows, and who holds it"
  print ".SH SYNOPSIS\n" bold(usage[0])
  print ".SH DESCRIPTION"
  paragraphs(substr(text[0], 2))
  for (p = 1; p <= last; p++) item(bold(name[p]), summary[name[p]])
  print ".SH COMMANDS"
  for (p = 1; p <= last; p++) describe_command(p)
  print ".SH ENVIRONMENT"
  item(bold("HEAPCENSUS"), "Makes a program with an adapter record. It is a list of options, " \
    "such as out=run.census,interval=30ms,holders=on. In out, %p is the process id; " \
    "the default is heapcensus.%p.census.")
  print ".SH EXIT STATUS"
  item("0", "Done, even if the file stops early, as that of a killed run does.")
  item("1", "A check failed.")
  item("2", "It could not be done.")
  item("3", "Done, but damage was skipped or, with --strict, the file stops early.")
  print ".SH EXAMPLES"
  example_block(examples[0])
}
