"""How many cores there are to work on."""

import joblib


def available_cores() -> int:
    """Unlike `os.cpu_count`, this heeds the process's affinity and a container's quota."""
    return int(joblib.cpu_count())
