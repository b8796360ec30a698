"""Lists the source of libraries, for the amalgamation."""

_SourcesInfo = provider("Source files, lower layers first.", fields = ["files"])

def _sources_aspect_impl(_target, ctx):
    own = ctx.rule.files.srcs + ctx.rule.files.hdrs
    below = [dep[_SourcesInfo].files for dep in ctx.rule.attr.deps]
    return [_SourcesInfo(files = depset(own, transitive = below, order = "postorder"))]

_sources_aspect = aspect(implementation = _sources_aspect_impl, attr_aspects = ["deps"])

def _source_files_impl(ctx):
    return [DefaultInfo(files = ctx.attr.library[_SourcesInfo].files)]

source_files = rule(
    implementation = _source_files_impl,
    attrs = {"library": attr.label(aspects = [_sources_aspect])},
    doc = "The sources and headers of `library` and of all that it depends on.",
)
