from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse


class SuperuserSite(AdminSite):
    site_header = site_title = "Skillgene admin"
    index_title = "Tables"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and getattr(request.user, "is_superuser", False)

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """A second sign-in form would escape the first one's rate limit."""
        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_authenticated:
            raise PermissionDenied("The admin is for superusers.")
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


site = SuperuserSite()
site.disable_action("delete_selected")
