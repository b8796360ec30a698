"""The project's C and C++ targets, with its compiler flags."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

_WARNINGS = ["-Wall", "-Wextra", "-Wshadow"]

C_FLAGS = _WARNINGS + [
    "-std=c11",
    "-D_GNU_SOURCE",
    "-D_FILE_OFFSET_BITS=64",
    "-Wconversion",
    "-Wmissing-prototypes",
    "-Wstrict-prototypes",
    "-Wvla",
    "-fvisibility=hidden",
]

CXX_FLAGS = _WARNINGS + ["-std=c++17", "-Wno-missing-field-initializers"]

def c_library(name, copts = [], **kwargs):
    cc_library(name = name, copts = C_FLAGS + copts, linkstatic = True, **kwargs)

def c_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = C_FLAGS + copts, **kwargs)

def cxx_library(name, copts = [], **kwargs):
    cc_library(name = name, copts = CXX_FLAGS + copts, linkstatic = True, testonly = True, **kwargs)

def cxx_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = CXX_FLAGS + copts, testonly = True, **kwargs)

def gtest(name, copts = [], linkopts = [], size = "medium", **kwargs):
    """A googletest program. Its own code is unoptimised, to compile quickly."""
    cc_test(
        name = name,
        copts = CXX_FLAGS + ["-O0", "-U_FORTIFY_SOURCE"] + copts,
        linkopts = ["-lgtest_main", "-lgtest", "-pthread"] + linkopts,
        linkstatic = True,
        size = size,
        **kwargs
    )
