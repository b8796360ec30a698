#!/bin/sh
# Prints the C file that assets.h declares.
# Usage: embed.sh PAGE_FOLDER CHART_JS
set -eu
page=$1
chart_js=$2

page_start() {
  cat <<'END'
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>heapcensus</title>
<link rel="icon" href="data:,">
<style>
END
  cat "$page/page.css"
  echo '</style><body><noscript>This report needs JavaScript.</noscript>'
}

# Each module after those that it imports.
module_order() {
  (cd "$page" && grep -o 'from "\./.*\.js";$' -- *.js) |
    sed 's|\(.*\):from "\./\(.*\)";|\2 \1|' | tsort
}

# A page opened from a file cannot import modules, so they are joined into one.
# Their top-level names must therefore differ.
joined_modules() {
  module_order | (cd "$page" && xargs cat) |
    awk '/^import / { importing = 1 }
      !importing { sub(/^export /, ""); print }
      /;$/ { importing = 0 }'
}

page_end() {
  echo '<script>/*'
  cat "$page/chart-js-licence.txt"
  echo '*/'
  grep -v '^//# sourceMappingURL=' "$chart_js"
  echo '</script><script type="module">'
  joined_modules
  echo '</script></html>'
}

as_c_string() {
  echo "const unsigned char $1[] = {"
  od -A n -t u1 -v | sed 's/[0-9][0-9]*/&,/g'
  echo '0};'
}

start=$(page_start)
end=$(page_end)
echo '#include "lib/report/assets.h"'
printf '%s\n' "$start" | as_c_string hcen_page_start
printf '%s\n' "$end" | as_c_string hcen_page_end
