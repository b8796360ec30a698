"""Writes seeded Haskell programs out of the pieces in haskell/Pieces.hs.

One module holds many programs, chosen by an argument, as a build costs far more
than a run.
"""

import random

PROGRAMS_IN_A_MODULE = 16
WORK = "tree deep selectors slices texts bignum sparks".split()
PAIRS = "inTurn together onCapabilities caught transacted lazily".split()
WRAPPERS = """inArray inRegion weakly stably natively abandoning killing interrupted
    pausing calling collecting masked""".split()


def _action(chance, depth):
    if depth == 0:
        return f"(evaluate . {chance.choice(WORK)} {chance.randrange(200, 3000)})"
    if chance.random() < 0.4:
        parts = [chance.choice(PAIRS), *(_action(chance, depth - 1) for _ in "ab")]
    else:
        parts = [chance.choice(WRAPPERS), _action(chance, depth - 1)]
    return f"({' '.join(parts)})"


def module(seed):
    chance = random.Random(seed)
    programs = [_action(chance, 5) for _ in range(PROGRAMS_IN_A_MODULE)]
    return "\n".join(
        [
            "import Control.Exception (evaluate)",
            "import Pieces",
            "import System.Environment (getArgs)",
            "programs :: [Action]",
            "programs =\n  [ " + "\n  , ".join(programs) + "\n  ]",
            "main :: IO ()",
            "main = getArgs >>= \\[number] -> repeatedly 10 (programs !! read number)",
            "",
        ]
    )
