"""A project's settings, for its owners."""

from genes.pages.settings import general, members, tokens, webhooks

urlpatterns = [*general.urlpatterns, *members.urlpatterns, *tokens.urlpatterns, *webhooks.urlpatterns]
