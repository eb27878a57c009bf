import atexit
import os
import shutil
import tempfile

from tests.support.servers import Postgres

# A developer's own database, broker and settings are never touched.
for name in list(os.environ):
    ours = name.startswith("SKYSIFT_") and not name.startswith(("SKYSIFT_TEST", "SKYSIFT_WEIGHTS"))
    if ours or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["SKYSIFT_HOME"] = tempfile.mkdtemp(prefix="skysift-test-")
atexit.register(shutil.rmtree, os.environ["SKYSIFT_HOME"], ignore_errors=True)
_postgresql = os.environ.get("SKYSIFT_TEST_POSTGRESQL")
if _postgresql:
    _server = Postgres(fsync="off")
    atexit.register(_server.__exit__)
    _server.start()
    os.environ["DATABASE_URL"] = _server.url

from annotation.site.settings import *  # noqa: E402, F403
from annotation.site.settings import DATABASES, HOME  # noqa: E402

os.environ.pop("DATABASE_URL", None)  # a site that a test starts has a database of its own
if not _postgresql:
    # A file, since jobs beat from a second thread.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "skysift.db")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
