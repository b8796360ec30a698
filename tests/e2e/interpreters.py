"""The interpreters that `heapcensus run` records with no change to a script."""

import pytest


def each_interpreter(lua, guile, python):
    """Gives a test the `interpreter`, and the `name` and `text` of its script."""
    mark = pytest.mark
    return mark.parametrize(
        "interpreter, name, text",
        [
            pytest.param("lua5.4", "app.lua", lua, marks=mark.lua, id="lua"),
            pytest.param("luajit", "app.lua", lua, marks=mark.lua, id="luajit"),
            pytest.param("guile", "app.scm", guile, marks=mark.guile, id="guile"),
            pytest.param(
                "/usr/bin/python3", "app.py", python, marks=mark.python, id="python"
            ),
        ],
    )
