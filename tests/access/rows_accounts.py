from django.contrib.auth.models import User

from config.accounts.links import first_administrator_path, set_password_path
from tests.access.table import ANYONE, NOBODY, SIGNED_IN, SUPERUSER, form, page, route

ROWS = [
    page("GET", "/healthz", ANYONE),
    page("GET", "/readyz", ANYONE),
    route("GET", "/metrics", NOBODY),
    *form("/accounts/login/", ANYONE),
    page("POST", "/accounts/logout/", ANYONE),
    *form("/accounts/password/", SIGNED_IN),
    page("GET", "{link}", ANYONE, given=lambda world: {"link": set_password_path(User.objects.create_user("new"))}),
    page("GET", "{link}", ANYONE, given=lambda world: {"link": first_administrator_path()}),
    *form("/", SIGNED_IN),
    page("GET", "/projects/", SIGNED_IN),
    page("POST", "/projects/", SUPERUSER),
    *form("/projects/new/", SUPERUSER),
    page("POST", "/projects/sample/", SUPERUSER),
]
