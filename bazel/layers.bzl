"""Makes Bazel refuse a dependency that points up the architecture."""

# buildifier: disable=unnamed-macro
def layers(order, top):
    """Declares, for each layer NAME, the package group `above_NAME`.

    Args:
      order: A name and a list of packages for each layer, lowest first.
      top: The packages that may use every layer.
    """
    for place, (name, _) in enumerate(order):
        higher = [package for _, packages in order[place + 1:] for package in packages]
        native.package_group(name = "above_" + name, packages = higher + top)
