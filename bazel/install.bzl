"""Says where files go under an installation prefix; tools/install copies them."""

def _install_files_impl(ctx):
    inputs = []
    lines = []
    for target, destination in ctx.attr.files.items():
        for file in target.files.to_list():
            inputs.append(file)
            path = destination + file.basename if destination.endswith("/") else destination
            lines.append("%s\t%s\n" % (file.path, path))
    for target, folder in ctx.attr.trees.items():
        for file in target.files.to_list():
            inputs.append(file)
            lines.append("%s\t%s\n" % (file.path, folder + file.short_path))
    manifest = ctx.actions.declare_file(ctx.label.name + ".manifest")
    ctx.actions.write(manifest, "".join(lines))
    files = [manifest] + inputs
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))]

_install_files = rule(
    implementation = _install_files_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "The path of each target under the prefix, or its folder if that ends in a slash.",
        ),
        "trees": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "The folder under which each target's files keep their paths in the workspace.",
        ),
    },
    doc = "Writes NAME.manifest: a source and a destination on each line.",
)

def install_files(name, **kwargs):
    _install_files(name = name, visibility = ["//tests/e2e:__pkg__"], **kwargs)
