from typing import Any

from django.contrib.auth.forms import AuthenticationForm

from config.accounts import throttle


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "That name and password do not match."}

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        with throttle.attempt(self.request, self.cleaned_data["username"]):
            return super().clean()
