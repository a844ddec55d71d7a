"""`python victim.py N COMMAND…` runs a command that is killed within moments of its Nth SQL statement.

Counting statements instead of seconds spreads the kills over the real work, whatever the machine's speed.
With N = 0 the command runs to its end, and the count is the last line on standard error.
"""

import os
import random
import signal
import sys
import threading
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[2])


def main():
    from django.db import connection

    import manage

    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    fatal, count = int(sys.argv.pop(1)), 0

    def counting(execute, *statement):
        nonlocal count
        count += 1
        if count == fatal:
            # The process waits for this thread, so it cannot escape by finishing.
            threading.Timer(random.uniform(0, 0.01), os.kill, [os.getpid(), signal.SIGKILL]).start()
        return execute(*statement)

    with connection.execute_wrapper(counting):
        manage.main()
    print(count, file=sys.stderr)


if __name__ == "__main__":
    main()
