from django.urls import include, path

from annotation.teams import api, pages

endpoints = [
    path("members/", api.Members.as_view()),
    path("members/<int:pk>/", api.OneMember.as_view()),
    path("invitations/", api.Invitations.as_view()),
    path("invitations/<int:pk>/", api.OneInvitation.as_view()),
    path("agreement/", api.AgreementView.as_view()),
    path("people/", api.Records.as_view()),
    path("revert/", api.Revert.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("projects/<slug:slug>/team/", pages.team, name="team"),
    path("join/<slug:secret>/", pages.join, name="join"),
]
