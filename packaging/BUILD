load("//bazel:c.bzl", "c_binary", "c_library")
load("//bazel:install.bzl", "install_files")
load(":objects.bzl", "object_files")
load(":sources.bzl", "source_files")

package(default_visibility = ["//:__subpackages__"])

# The number rises only if a released function or struct is broken.
SONAME = "libheapcensus.so.0"

object_files(
    name = "objects",
    deps = [
        "//:ghc_names",
        "//:monitor",
        "//:read",
        "//:record",
        "//:sampler",
    ],
)

# libheapcensus.a
c_library(
    name = "heapcensus",
    srcs = [":objects"],
)

c_binary(
    name = SONAME,
    srcs = [":objects"],
    linkopts = [
        "-pthread",
        "-Wl,-soname," + SONAME,
        "-Wl,--version-script=$(location exports.lds)",
    ],
    linkshared = True,
    deps = ["exports.lds"],
)

source_files(
    name = "recording_sources",
    library = "//:monitor",
)

genrule(
    name = "amalgamation",
    srcs = [":recording_sources"],
    outs = [
        "amalgamation/heapcensus.h",
        "amalgamation/heapcensus.c",
    ],
    cmd = "$(location amalgamate) $(OUTS) $(SRCS)",
    tools = ["amalgamate"],
)

# The header is the one place that states the version.
genrule(
    name = "version",
    srcs = [":recording_sources"],
    outs = ["VERSION"],
    cmd = "$(location print-version) $(SRCS) >$@",
    tools = ["print-version"],
)

[
    genrule(
        name = "fill_" + template,
        srcs = [
            template,
            ":version",
        ],
        outs = [template[:-len(".in")]],
        cmd = 'sed "s/@VERSION@/$$(cat $(location :version))/; s/@SONAME@/%s/" $(location %s) >$@' % (SONAME, template),
    )
    for template in glob(["*.in"])
]

install_files(
    name = "install",
    files = {
        ":amalgamation": "share/heapcensus/amalgamation/",
        ":heapcensus": "lib/libheapcensus.a",
        ":heapcensus.pc": "lib/pkgconfig/",
        ":heapcensus-config.cmake": "lib/cmake/heapcensus/",
        ":heapcensus-config-version.cmake": "lib/cmake/heapcensus/",
        "//:LICENSE": "share/doc/heapcensus/",
        SONAME: "lib/",
    },
)
