"""Hard programs, each run with and without recording.

Every module of this package stands for a runtime, and has:

    MARKS          the names of its pytest markers
    quick()        the trials that every test run makes
    draw(random)   one trial for the soak, chosen by that generator alone

Neither function may build or run anything: that is a trial's `prepare`.
"""

import importlib
import pkgutil


def runtimes():
    """Each runtime's module, by name."""
    return {
        module.name: importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    }
