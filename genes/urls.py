from django.urls import URLPattern, URLResolver, include, path

from genes.pages import (
    activity,
    blame,
    connect,
    decide,
    diff,
    edit,
    evidence,
    evolution,
    evolve,
    experiments,
    files,
    fork,
    home,
    imports,
    lifecycle,
    merge,
    new_skill,
    overview,
    repositories,
    review,
    runner,
    settings,
    skills,
)

skill_pages = [
    *overview.urlpatterns,
    *decide.urlpatterns,
    *lifecycle.urlpatterns,
    *evolution.urlpatterns,
    *diff.urlpatterns,
    *files.urlpatterns,
    *blame.urlpatterns,
    *edit.urlpatterns,
    *imports.urlpatterns,
    *runner.urlpatterns,
    *merge.urlpatterns,
    *fork.urlpatterns,
    *evidence.urlpatterns,
    *experiments.urlpatterns,
]
project_pages: list[URLPattern | URLResolver] = [
    *skills.urlpatterns,
    *repositories.urlpatterns,
    *connect.urlpatterns,
    *evolve.urlpatterns,
    *new_skill.urlpatterns,
    *settings.urlpatterns,
    *review.urlpatterns,
    *activity.urlpatterns,
    path("skills/<str:slug>/", include(skill_pages)),
]

urlpatterns = [*home.urlpatterns, path("p/<str:project>/", include(project_pages))]
