"""`make benchmark`, or `python -m benchmarks learning scale` for some of them."""

import sys
import warnings
from importlib import import_module

from klearn_utils._support.errors import KLearnWarning

NAMES = ("learning", "extraction", "scoring", "scale", "preferences", "annotators", "reader")

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(f"Choose from {', '.join(NAMES)}.")
    warnings.simplefilter("ignore", KLearnWarning)
    for name in sys.argv[1:] or NAMES:
        for line in import_module(f"benchmarks.{name}").run():
            print(f"{name}: {line}", flush=True)
