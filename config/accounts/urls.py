from django.contrib.auth.views import LogoutView
from django.urls import path

from config.accounts import views

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(next_page="login"), name="logout"),
    path("password/", views.ChangePassword.as_view(), name="password_change"),
    path("password/<uidb64>/<token>/", views.SetPassword.as_view(), name="set_password"),
    path("setup/<token>/", views.first_administrator, name="first_administrator"),
]
