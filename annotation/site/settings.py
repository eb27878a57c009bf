"""Settings. What differs between installations comes from the environment."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from annotation.site.address import settings_for
from annotation.site.home import home, secret_key
from annotation.site.logs import logging_for

env = environ.Env()

HOME = home()
SECRET_KEY = secret_key(HOME)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("SKYSIFT_HOSTS", default=[])]

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
_resources = _package if (_package / "templates").is_dir() else _package.parent

PLUGINS = env.list("SKYSIFT_PLUGINS", default=[])  # Django apps that register further workflows
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "allauth",
    "allauth.account",
    "knox",
    "annotation.accounts",
    "annotation.jobs",
    "annotation.core",
    "annotation.teams",
    "annotation.similarity",
    "annotation.datasets",
    "annotation.learning",
    "annotation.experiments",
    "annotation.operations",
    "annotation.workflows.lightning",
    "annotation.workflows.tle",
    "annotation.workflows.visibility",
    *PLUGINS,
]
MIDDLEWARE = [
    "annotation.site.address.AddressMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.site.logs.RequestLogMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "annotation.web.limits.BodyLimitMiddleware",
    "annotation.web.limits.IdLimitMiddleware",
    "annotation.web.limits.LinkLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "annotation.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_resources / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotation.web.filters",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "static/"
STATICFILES_DIRS = [_resources / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step
WHITENOISE_MAX_AGE = 0  # revalidate, so that an upgrade never meets yesterday's scripts

if env.str("DATABASE_URL", default=""):
    try:
        DATABASES = {"default": env.db("DATABASE_URL")}
        DATABASES["default"]["ENGINE"]
    except (KeyError, ValueError) as error:
        raise ImproperlyConfigured(
            "DATABASE_URL must be like postgres://user:password@host/name"
        ) from error
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "skysift.db"}}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # Without it, a host that is switched off holds each request for minutes.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = env.str("REDIS_URL", default="")
# Admins may watch folders under these only: a page must not open the whole disk to them.
WATCH_ROOTS = [
    Path(root).expanduser().resolve() for root in env.list("SKYSIFT_WATCH_ROOTS", default=[])
]
STALL_SECONDS = env.int("SKYSIFT_STALL_SECONDS", default=300)

TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_ADAPTER = "annotation.accounts.adapter.ClosedSignupAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {
    # A whole class may sit behind one address.
    "login": "120/m/ip",
    "login_failed": "20/m/ip,5/5m/key",
    "link": "60/m/ip",
}
# Where those limits count. Django's default is each process's memory, which holds 300 keys.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_attempts",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "projects"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# Thirty seconds of uncompressed colour at 1280x1024 and 60 fps are 7 GB.
MAX_UPLOAD_BYTES = 32 * 1024**3
# On the home's disk, so that a finished upload is moved into place and not copied.
FILE_UPLOAD_TEMP_DIR = HOME / "scratch"
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "UNICODE_JSON": False,  # or half a surrogate pair, echoed in a refusal, would fail the answer
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotation.core.rest.AnyAccept",
    "DEFAULT_PARSER_CLASSES": ["annotation.web.limits.ShallowJSONParser"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "annotation.core.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.core.rest.handle_error",
}
KNOX_TOKEN_MODEL = "accounts.Token"
MIGRATION_MODULES = {"knox": None}  # they would make its own table all the same
REST_KNOX = {"TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "Skysift",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "POSTPROCESSING_HOOKS": [],  # choices stay inline: several tables have a "state" or a "kind"
}

SITE_URL = env.str("SKYSIFT_URL", default="")
if SITE_URL:
    globals().update(settings_for(SITE_URL))
    _public = urlsplit(SITE_URL)
    ALLOWED_HOSTS = [*(set(ALLOWED_HOSTS) - {"*"}), split_domain_port(_public.netloc)[0]]
    SPECTACULAR_SETTINGS["SERVERS"] = [{"url": SITE_URL.rstrip("/")}]
if env.str("SKYSIFT_PROXIES", default=""):
    ALLAUTH_TRUSTED_PROXY_COUNT = env.int("SKYSIFT_PROXIES")

LOGGING = logging_for(
    env.str("SKYSIFT_LOG_FORMAT", default="text").lower(),
    env.str("SKYSIFT_LOG_LEVEL", default="WARNING").upper(),
)
