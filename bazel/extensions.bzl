"""Declares the system's libraries where Bazel ignores WORKSPACE."""

load(":repositories.bzl", "system_repositories")

system = module_extension(implementation = lambda _: system_repositories())
