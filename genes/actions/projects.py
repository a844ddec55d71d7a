from django.core.validators import slug_unicode_re

from skills.errors import Conflict, Invalid
from skills.models import Project
from skills.text import required


def ensure_project(*, slug: str, name: str = "") -> Project:
    """The project with this slug, created if it is new."""
    if len(slug) > 64 or not slug_unicode_re.match(slug):
        raise Invalid(f"project: {slug!r} is not a slug. Use up to 64 letters, digits, hyphens and underscores.")
    # Where the disk ignores case, the two would share their folder of credentials.
    alike = [taken for taken in Project.objects.values_list("slug", flat=True) if taken.casefold() == slug.casefold()]
    if alike and slug not in alike:
        raise Conflict(f"project: there is already a project {alike[0]!r}. Spell it that way, or choose another slug.")
    return Project.objects.get_or_create(slug=slug, defaults={"name": required(name or slug, "name", 200)})[0]
