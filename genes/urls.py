from django.urls import include, path

from genes.pages import (
    blame,
    connect,
    decide,
    diff,
    evolution,
    evolve,
    files,
    home,
    lifecycle,
    overview,
    repositories,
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
]
project_pages = [
    *skills.urlpatterns,
    *repositories.urlpatterns,
    *connect.urlpatterns,
    *evolve.urlpatterns,
    path("skills/<str:slug>/", include(skill_pages)),
]

urlpatterns = [*home.urlpatterns, path("p/<str:project>/", include(project_pages))]
