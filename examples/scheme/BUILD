load("//bazel:c.bzl", "c_binary", "c_library")

package(default_visibility = ["//tests:__subpackages__"])

COPTS = [
    # The heap is read both as words and as structs.
    "-fno-strict-aliasing",
    # Else the interpreter's speed depends on what is linked before it.
    "-falign-functions=64",
]

c_binary(
    name = "scheme",
    srcs = [
        "profiler/census.c",
        "profiler/edges.c",
        "profiler/holders.c",
        "profiler/identities.c",
        "profiler/parts.h",
        "profiler/profiler.c",
        "profiler/stacks.c",
    ],
    copts = COPTS,
    deps = [
        ":interpreter",
        "//:monitor",
        "//:record",
        "//:sampler",
    ],
)

# The same interpreter without heapcensus, for the benchmark.
c_binary(
    name = "unprofiled",
    srcs = ["profiler/disabled.c"],
    deps = [":interpreter"],
)

c_library(
    name = "interpreter",
    srcs = glob([
        "compiler/*.c",
        "primitives/*.c",
        "runtime/*.c",
    ]) + [
        "library_text.c",
        "main.c",
    ],
    hdrs = glob([
        "compiler/*.h",
        "primitives/*.h",
        "runtime/*.h",
    ]) + [
        "library/library.h",
        "profiler/profiler.h",
    ],
    copts = COPTS,
    linkopts = ["-lm"],
    alwayslink = True,
)

# Turns each line of the library into a C string.
genrule(
    name = "embed_library",
    # do not sort: each file needs the macros and values of those before it.
    srcs = [
        "library/syntax.scm",
        "library/control.scm",
        "library/lists.scm",
        "library/numbers.scm",
        "library/sequences.scm",
        "library/io.scm",
        "library/sampling.scm",
    ],
    outs = ["library_text.c"],
    cmd = r"""(echo 'const char library_text[] ='
        sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $(SRCS)
        echo ';') >$@""",
)
