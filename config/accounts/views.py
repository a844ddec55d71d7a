from typing import Any

from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from config.accounts import links, throttle
from config.accounts.forms import ChangePasswordForm, FirstAdministratorForm, SetPasswordForm, SignInForm


class SignIn(views.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm
    next_page = "/"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(unclaimed=not User.objects.exists(), **context)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        throttle.remember_browser(response, form.get_user().get_username())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, throttle.THROTTLED):
            response.status_code = 429
            response["Retry-After"] = throttle.WINDOW.seconds
        return response


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password_change.html"
    form_class = ChangePasswordForm
    success_url = "/"
    success_message = "Your password is changed, and your other sessions are signed out."


class SetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    form_class = SetPasswordForm
    success_url = "/"
    post_reset_login = True

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        throttle.remember_browser(response, form.user.get_username())
        return response

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not self.validlink:
            return render(self.request, "accounts/dead_link.html", status=404)
        return super().render_to_response(context, **options)


@login_not_required
@never_cache
@sensitive_post_parameters()
def first_administrator(request: HttpRequest, token: str) -> HttpResponse:
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    if links.opens_first_administrator(token):
        if not form.is_valid():
            return render(request, "accounts/first_administrator.html", {"form": form})
        if user := _save_if_first(form.save(commit=False)):
            login(request, user)
            response = redirect("/")
            throttle.remember_browser(response, user.get_username())
            return response
    return render(request, "accounts/dead_link.html", {"expired_setup": not links.administrator_exists()}, status=404)


@transaction.atomic
def _save_if_first(user: User) -> User | None:
    # There may be no user to lock yet, so two people with the link take turns on the row that describes users.
    ContentType.objects.select_for_update().get(app_label="auth", model="user")
    if links.administrator_exists():
        return None
    user.is_staff = user.is_superuser = True
    user.save()
    return user
