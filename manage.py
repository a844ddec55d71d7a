#!/usr/bin/env python
"""The one entry point. Installed, it is the `skillgene` command."""

import atexit
import gc
import os
import sys
from pathlib import Path


def main() -> None:
    # Start-up makes many objects and no garbage, and the exit frees them all anyway.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    # In a wheel the apps sit beside this file, inside the `skillgene` folder.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    from django.core.management import execute_from_command_line

    execute_from_command_line()


if __name__ == "__main__":
    main()
