import atexit
import os
import shutil
import tempfile

os.environ["SKYSIFT_HOME"] = tempfile.mkdtemp(prefix="skysift-test-")
atexit.register(shutil.rmtree, os.environ["SKYSIFT_HOME"], ignore_errors=True)
# A developer's own database and broker are never touched.
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)

from annotation.site.settings import *  # noqa: E402, F403
from annotation.site.settings import DATABASES, HOME  # noqa: E402

# A file, since jobs beat from a second thread and commands run in other processes.
DATABASES["default"]["TEST"] = {"NAME": str(HOME / "skysift.db")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
