"""Stop `make` with a plain message where the versions in constraints.txt have no wheels."""

import platform
import sys

WHAT_WORKS = """The pinned packages need Python 3.11 to 3.14, on Linux, or on macOS 14 or later with Apple silicon.
To choose a Python: make PYTHON=python3.11 (first delete .venv, if there is one).
To try without the pins: pip install -e . (the results may then differ in their last digits)."""


def is_supported(python: str, macos: str, machine: str) -> bool:
    """`macos` is its version, or empty on another system."""
    if macos and (int(macos.split(".")[0]) < 14 or machine != "arm64"):
        return False
    return python in ("3.11", "3.12", "3.13", "3.14")


if __name__ == "__main__":
    python = ".".join(platform.python_version_tuple()[:2])
    if not is_supported(python, platform.mac_ver()[0], platform.machine()):
        sys.exit(f"This is Python {python} on {platform.platform()}.\n{WHAT_WORKS}")
