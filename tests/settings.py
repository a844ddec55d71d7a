import atexit
import os
import shutil
import tempfile

# Never the developer's own data folder or model.
os.environ["SKILLGENE_DATA_DIR"] = tempfile.mkdtemp(prefix="skillgene-test-")
atexit.register(shutil.rmtree, os.environ["SKILLGENE_DATA_DIR"], ignore_errors=True)
for name in ("MODEL", "MODEL_URL", "MODEL_KEY", "URL"):
    os.environ.pop(f"SKILLGENE_{name}", None)

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Threads of a test server would otherwise keep connections that block dropping the test database.
DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and processes meet the real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
