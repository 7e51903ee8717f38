"""What a command loads, which is most of what a short one costs."""

import subprocess
import sys


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "groundway", *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
