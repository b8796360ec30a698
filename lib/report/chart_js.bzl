"""Chart.js 3 from the system, looked up only when the report is built."""

_DEBIAN_SCRIPT = "/usr/share/javascript/chart.js/chart.min.js"

def _chart_js_impl(ctx):
    script = ctx.path(ctx.os.environ.get("HEAPCENSUS_CHART_JS", _DEBIAN_SCRIPT))
    if not script.exists:
        fail("%s is missing: install libjs-chart.js, or set HEAPCENSUS_CHART_JS to the chart.min.js of Chart.js 3.9" % script)
    ctx.symlink(script, "chart.min.js")
    ctx.file("BUILD", 'exports_files(["chart.min.js"])\n')

chart_js = repository_rule(
    implementation = _chart_js_impl,
    environ = ["HEAPCENSUS_CHART_JS"],
    doc = "Offers `:chart.min.js`.",
)
