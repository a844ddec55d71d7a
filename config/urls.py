from django.contrib import admin
from django.urls import include, path

from config.accounts.views import SignIn

admin.autodiscover()

urlpatterns = [
    path("", include("config.health")),
    path("", include("genes.urls")),
    path("accounts/", include("config.accounts.urls")),
    # The admin's own sign-in page has no rate limit.
    path("admin/login/", SignIn.as_view()),
    path("admin/", admin.site.urls),
]
