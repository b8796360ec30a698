workspace(name = "heapcensus")

load("//bazel:offline.bzl", "offline_stand_ins")
load("//bazel:repositories.bzl", "system_repositories")

offline_stand_ins()

system_repositories()
