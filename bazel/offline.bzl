"""Stand-ins for the repositories that Bazel would otherwise download.

They forward to the rules built into Bazel. Only our own WORKSPACE declares
them: a project that depends on us keeps its real ones.
"""

def _forwarding(rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (r, r) for r in rules])

def _stand_in_impl(ctx):
    ctx.file("WORKSPACE", "")
    ctx.file("BUILD", "")
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

_stand_in = repository_rule(
    implementation = _stand_in_impl,
    attrs = {"files": attr.string_dict()},
)

# buildifier: disable=unnamed-macro
def offline_stand_ins():
    """Declares the stand-ins."""
    _stand_in(name = "rules_cc", files = {
        "cc/BUILD": "",
        "cc/common/BUILD": "",
        "cc/common/cc_common.bzl": 'load(":native.bzl", "common")\ncc_common = common\n',
        "cc/common/cc_info.bzl": 'load(":native.bzl", "Info")\nCcInfo = Info\n',
        "cc/common/native.bzl": "common = cc_common\nInfo = CcInfo\n",
        "cc/defs.bzl": _forwarding(["cc_binary", "cc_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"]),
    })
    _stand_in(name = "rules_shell", files = {
        "shell/BUILD": "",
        "shell/sh_test.bzl": _forwarding(["sh_test"]),
    })
    _stand_in(name = "rules_java", files = {
        "java/BUILD": "",
        "java/defs.bzl": _forwarding(["java_binary", "java_import", "java_library", "java_runtime", "java_toolchain"]),
    })
    _stand_in(name = "remote_coverage_tools", files = {
        "BUILD": "".join([
            'filegroup(name = "%s", visibility = ["//visibility:public"])\n' % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    })
