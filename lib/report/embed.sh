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

page_end() {
  echo '<script>/*'
  cat "$page/chart-js-licence.txt"
  echo '*/'
  grep -v '^//# sourceMappingURL=' "$chart_js"
  echo '</script><script type="module">'
  # A page that is opened from a file cannot import modules.
  esbuild --bundle --format=esm --preserve-symlinks --log-level=warning "$page/main.js"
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
