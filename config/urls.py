from django.urls import include, path

from genes.admin import site

handler500 = "config.failures.server_error"

urlpatterns = [
    path("", include("config.health")),
    path("", include("config.monitoring.urls")),
    path("", include("genes.urls")),
    path("", include("config.api.urls")),
    path("", include("skills.delivery.urls")),
    path("accounts/", include("config.accounts.urls")),
    path("admin/", site.urls),
]
