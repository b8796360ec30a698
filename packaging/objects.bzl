"""Gathers several libraries into one, which Bazel cannot do unaided."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _object_files_impl(ctx):
    merged = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    objects = []
    for linker_input in merged.linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            objects += library.pic_objects or []
    if not objects:
        fail("no position-independent objects: build with --force_pic")
    return [DefaultInfo(files = depset(objects))]

object_files = rule(
    implementation = _object_files_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
    doc = "The position-independent objects of `deps` and of all that they depend on.",
)
