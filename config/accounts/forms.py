from typing import Any

from django.contrib.auth import forms
from django.forms import BaseForm

from config.accounts import throttle

PASSWORD_HINT = "At least 8 characters, and not a common one. A few unrelated words work well."


class SignInForm(forms.AuthenticationForm):
    error_messages = {
        **forms.AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match.",
    }

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        with throttle.attempt(self.request, self.cleaned_data["username"]):
            return super().clean()


class BriefHints(BaseForm):
    """One line of advice in place of Django's list of rules. A broken rule is still named in its error."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in self.fields.items():
            field.help_text = PASSWORD_HINT if name.endswith("password1") else ""

    def validate_password_for_user(self, user: Any, password_field_name: str = "password2") -> None:
        """Django would blame the confirmation for a weak password."""
        super().validate_password_for_user(user, password_field_name.replace("2", "1"))  # type: ignore[misc]


class FirstAdministratorForm(BriefHints, forms.UserCreationForm):
    pass


class SetPasswordForm(BriefHints, forms.SetPasswordForm):
    pass


class ChangePasswordForm(BriefHints, forms.PasswordChangeForm):
    pass
