"""Forms whose fields live in a page's address."""

from typing import Any

from django import forms

from skills.errors import Invalid


class FilterForm(forms.Form):
    def values(self) -> dict[str, Any]:
        """The filters that are set. A bad one is refused, since ignoring it would show the wrong rows."""
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise Invalid(f"{self[name].label}: {errors[0]}")
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
