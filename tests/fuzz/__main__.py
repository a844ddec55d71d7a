"""Fuzzes one reader with atheris, which the `fuzz` extra installs.

python -m tests.fuzz frontmatter -max_total_time=120

The targets are in targets.py; further options go to libFuzzer. An input that fails is saved in the current folder.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris
import django


def main(name="", *options):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    with atheris.instrument_imports(include=["skills", "genes", "zipfile", "yaml"]):
        # Already imported by now, perhaps, and then it would not guide the search.
        sys.modules.pop("zipfile", None)
        django.setup()
        from tests.fuzz.targets import TARGETS
    if name not in TARGETS:
        sys.exit(f"Name a target: {', '.join(TARGETS)}.")
    corpus = tempfile.mkdtemp(prefix=f"skillgene-fuzz-{name}-")
    for number, seed in enumerate(TARGETS[name].seeds):
        Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], corpus, "-max_len=4096", "-timeout=20", *options], TARGETS[name].check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
