from django.urls import include, path

from annotation.workflows.visibility import api_scans, api_stations, pages

endpoints = [
    path("stations/", api_stations.Stations.as_view()),
    path("stations/<int:pk>/", api_stations.OneStation.as_view()),
    path("stations/<int:pk>/views/", api_stations.AddView.as_view()),
    path("stations/<int:pk>/landmarks/", api_stations.ImportLandmarks.as_view()),
    path("stations/<int:pk>/threshold/", api_stations.FitThreshold.as_view()),
    path("stations/<int:pk>/pictures/", api_stations.SendPicture.as_view()),
    path("stations/<int:pk>/report/", api_scans.LatestReport.as_view()),
    path("stations/<int:pk>/history/", api_scans.StationHistory.as_view()),
    path("views/<int:pk>/", api_stations.OneView.as_view()),
    path("views/<int:pk>/landmarks/", api_stations.Landmarks.as_view()),
    path("views/<int:pk>/landmarks/<int:landmark>/", api_stations.RetireLandmark.as_view()),
    path("views/<int:pk>/references/", api_stations.AddReference.as_view()),
    path("views/<int:pk>/references/<int:reference>/", api_stations.RemoveReference.as_view()),
    path("console/", api_scans.Console.as_view()),
    path("scans/", api_scans.Scans.as_view()),
    path("scans/<int:pk>/preview/", api_scans.Preview.as_view()),
    path("scans/<int:pk>/reports/", api_scans.Publish.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("projects/<slug:slug>/stations/<int:pk>/", pages.station_page, name="station"),
    path("projects/<slug:slug>/stations/<int:pk>/history/", pages.history_page, name="history"),
    path("projects/<slug:slug>/views/<int:pk>/", pages.view_page, name="view"),
]
