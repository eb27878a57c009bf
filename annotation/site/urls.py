from importlib import import_module

from django.apps import apps
from django.conf import settings
from django.urls import include, path
from django.utils.module_loading import module_has_submodule

# A feature or a workflow brings its own pages and endpoints, in its app's `urls.py`.
urlpatterns = [
    path("", include("annotation.web.urls")),
    path("api/v1/", include("annotation.api.urls")),
    *(
        path("", include(import_module(f"{app.name}.urls")))
        for app in apps.get_app_configs()
        if app.name.startswith(("annotation.", *settings.PLUGINS))
        and module_has_submodule(app.module, "urls")
    ),
]
