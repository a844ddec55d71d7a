from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from config.api.reference import reference
from config.api.root import api
from skills.api.errors import error


@csrf_exempt
def no_route(request: HttpRequest) -> HttpResponse:
    return error(404, "There is no such route. /docs lists them.")


urlpatterns = [
    path("", api.urls),
    path("docs", reference, name="api_docs"),
    re_path(r"^projects/", no_route, name="no_route"),
]
