# Reads help pages into arrays, for a shell's END block. Page 0 is the
# program's; pages 1 to `last` are the commands'.
#   name[p]  summary[name]  options[p]
#   short[p, o]  long[p, o]  value[p, o]  meaning[p, o]   for o from 1

BEGIN { last = -1 }

/^Usage: / {
  name[++last] = $3
  section = ""
  next
}

/^(Commands|Options|Examples):$/ { section = $0; next }

/^$/ { section = "" }

section == "Commands:" { summary[$1] = trimmed(substr($0, 3 + length($1))) }

section == "Options:" && /^  (-.,|   ) --/ { add_option(); next }

section == "Options:" {
  o = options[last]
  meaning[last, o] = trimmed(meaning[last, o] " " trimmed($0))
}

function trimmed(words) {
  gsub(/^ +| +$/, "", words)
  return words
}

# Two spaces, or the end of the line, follow the option and its value.
function add_option(    o, rest, head) {
  o = ++options[last]
  short[last, o] = trimmed(substr($0, 3, 2))
  rest = substr($0, 7) "  "
  split(substr(rest, 1, index(rest, "  ")), head, " ")
  long[last, o] = head[1]
  value[last, o] = head[2]
  meaning[last, o] = trimmed(substr(rest, length(head[1] " " head[2]) + 1))
}

# The words of a value such as jsonl|csv, or "" for one such as SIZE.
function choices(words) {
  if (words !~ /^[a-z-]+(\|[a-z-]+)+$/) return ""
  gsub(/\|/, " ", words)
  return words
}
