from allauth.account import views as account
from django.urls import path

from annotation.web import models_pages, pages
from annotation.web.first_admin import first_admin

urlpatterns = [
    path("", pages.projects, name="projects"),
    path("healthz", pages.health),
    path("setup/<slug:token>/", first_admin),
    path("accounts/login/", account.login, name="account_login"),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path("accounts/password/", account.password_change, name="account_change_password"),
    path("projects/<slug:slug>/", pages.overview, name="project"),
    path("projects/<slug:slug>/review/", pages.review, name="review"),
    path("projects/<slug:slug>/grid/", pages.grid, name="grid"),
    path("projects/<slug:slug>/checks/", pages.checks, name="checks"),
    path("projects/<slug:slug>/classes/", pages.classes, name="classes"),
    path("projects/<slug:slug>/models/", models_pages.models, name="models"),
    path("projects/<slug:slug>/models/<int:pk>/", models_pages.model, name="model"),
]
