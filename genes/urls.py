from django.urls import include, path

from genes.pages import decide, lifecycle, overview, skills

skill_pages = [*overview.urlpatterns, *decide.urlpatterns, *lifecycle.urlpatterns]
project_pages = [*skills.urlpatterns, path("skills/<str:slug>/", include(skill_pages))]

urlpatterns = [path("p/<str:project>/", include(project_pages))]
