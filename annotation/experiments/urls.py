from django.urls import include, path

from annotation.experiments import api, pages

endpoints = [
    path("", api.Experiments.as_view()),
    path("<int:pk>/", api.OneExperiment.as_view()),
    path("<int:pk>/cancel/", api.Cancel.as_view()),
    path("<int:pk>/resume/", api.Resume.as_view()),
    path("<int:pk>/report/", api.Report.as_view()),
    path("<int:pk>/numbers/", api.Numbers.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/experiments/", include(endpoints)),
    # Under the Models page, whose tab then stays marked.
    path("projects/<slug:slug>/models/experiments/", pages.experiments, name="experiments"),
]
