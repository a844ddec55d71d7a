import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from config import environment as env

BASE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = env.data_folder()
SECRET_KEY = env.text("SECRET_KEY") or env.stored_secret_key(DATA_DIR)
DEBUG = False

# The address that people open, when it is not this machine's loopback.
PUBLIC_URL = env.text("URL").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.words("ALLOWED_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

MB = 1024 * 1024
MAX_SKILL_MD_BYTES = env.number("MAX_SKILL_MD_BYTES", 2 * MB)
MAX_FILE_BYTES = env.number("MAX_FILE_BYTES", 50 * MB)
MAX_SKILL_FILES = env.number("MAX_SKILL_FILES", 5000)
MAX_SKILL_BYTES = env.number("MAX_SKILL_BYTES", 200 * MB)
# Room for the largest file, as base64.
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_FILE_BYTES * 3 // 2

GIT_HOSTS = env.words("GIT_HOSTS", "github.com gitlab.com bitbucket.org codeberg.org")
GIT_TIMEOUT = env.number("GIT_TIMEOUT", 30)
WEBHOOK_HOSTS = env.words("WEBHOOK_HOSTS")

METRICS_TOKEN = env.text("METRICS_TOKEN")
JSON_LOG = env.flag("JSON_LOG")

MODEL = env.text("MODEL")
MODEL_URL = env.text("MODEL_URL")
MODEL_KEY = env.text("MODEL_KEY")
MODEL_OUTPUT = env.text("MODEL_OUTPUT")
MODEL_TIMEOUT = env.number("MODEL_TIMEOUT", 300)
RUN_TOKENS = env.number("RUN_TOKENS", 500_000)
RUN_SECONDS = env.number("RUN_SECONDS", 3600)
SANDBOX_NETWORK = env.flag("SANDBOX_NETWORK")

INSTALLED_APPS = [
    "config",
    "skills",
    "genes",
    # The admin's modules load with the URLs, so that commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_tasks",
    "django_tasks_db",
]

MIDDLEWARE = [
    "config.monitoring.requests.observe",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "config.assets.Middleware",
    "config.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "genes.templatetags.ui"],
        },
    }
]

DATABASE_TIMEOUT = env.number("DATABASE_TIMEOUT", 30)
SQLITE_OPTIONS = {
    # A writer takes the lock before its first read, so it waits its turn instead of failing midway.
    "transaction_mode": "IMMEDIATE",
    "timeout": DATABASE_TIMEOUT,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA recursive_triggers=ON",
}
POSTGRESQL_OPTIONS = {
    "connect_timeout": DATABASE_TIMEOUT,
    # With keepalives, each side notices when the other's machine vanishes, and its locks are released.
    "keepalives_idle": 30,
    "keepalives_interval": 5,
    "options": f"-c lock_timeout={DATABASE_TIMEOUT}s -c tcp_keepalives_idle=30 -c tcp_keepalives_interval=5",
}
DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(url)
    if (url := os.environ.get("DATABASE_URL"))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "skillgene.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = SQLITE_OPTIONS
else:
    DATABASES["default"]["OPTIONS"] = POSTGRESQL_OPTIONS | DATABASES["default"].get("OPTIONS", {})
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 20_000}}}
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["default", "long"]}}

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

USE_I18N = False
TIME_ZONE = env.text("TIME_ZONE", "UTC")

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
# Served from where they are installed: there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
STORAGES = {"staticfiles": {"BACKEND": "config.assets.Storage"}}
# A style sheet names the font without a version, so a new font needs a new name.
WHITENOISE_IMMUTABLE_FILE_TEST = r"\.woff2$"

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # psycopg warns about cleaning up after an error that it also raises.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "psycopg": {"level": "ERROR"}},
}
if JSON_LOG:
    fields = "%(levelname)s %(name)s %(process)d %(message)s"
    LOGGING["formatters"] = {"json": {"()": "pythonjsonlogger.json.JsonFormatter", "fmt": fields, "timestamp": True}}
    LOGGING["handlers"]["stderr"]["formatter"] = "json"
    LOGGING["loggers"]["skillgene.requests"] = {"level": "INFO"}
