"""`python -m scripts.step NAME ARGUMENT...` runs scripts/NAME.py for weasel.

project.yml quotes what may hold a space, and on Windows weasel passes the quotes on.
"""

import runpy
import sys


def unquoted(argument: str) -> str:
    return argument[1:-1] if len(argument) > 1 and argument[0] == argument[-1] == '"' else argument


if __name__ == "__main__":
    sys.argv = list(map(unquoted, sys.argv[1:]))
    runpy.run_module(f"scripts.{sys.argv[0]}", run_name="__main__", alter_sys=True)
