"""The commands that the docs give, as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

OPERATIONS = Path(__file__).parents[2] / "docs/operations.md"


def follow(words, folder, programs, env=None):
    """Runs the one shell block of the operations page that has these words. `programs` is a folder for the PATH."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", OPERATIONS.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    (block,) = (block for block in blocks if words in block)
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, programs, os.environ["PATH"]]))
    env = os.environ | (env or {}) | {"PATH": path}
    done = subprocess.run(["bash", "-ec", block], cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
