from django.urls import path

from config.api.root import api

urlpatterns = [path("", api.urls)]
