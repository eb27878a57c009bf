"""Endpoints for members, invitations, agreement and reverts."""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db.models import QuerySet, Sum
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from annotation.accounts.users import find_user
from annotation.core import undoing
from annotation.core.endpoints import ProjectEndpoint
from annotation.core.models import Action, Membership, Role
from annotation.teams import members
from annotation.teams.agreement import Agreement, agreement
from annotation.teams.models import Invitation
from annotation.teams.records import Record, records


class MemberSerializer(serializers.ModelSerializer[Membership]):
    user = serializers.CharField(source="user.username", max_length=150)

    class Meta:
        model = Membership
        fields = ["id", "user", "role"]


class RoleSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.values)


class MemberEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Membership.objects.select_related("user", "project")
    serializer_class: type[serializers.BaseSerializer[Any]] = MemberSerializer


class Members(MemberEndpoint, generics.ListCreateAPIView[Membership]):
    """Who has a role in the project."""

    def perform_create(self, serializer: serializers.BaseSerializer[Membership]) -> None:
        sent = serializer.validated_data
        name = sent["user"]["username"]
        serializer.instance = members.add_member(self.project, name, sent["role"])


class OneMember(MemberEndpoint):
    """A member's role."""

    serializer_class = RoleSerializer

    @extend_schema(responses=MemberSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        members.change_role(member := self.get_object(), self.validated()["role"])
        return Response(MemberSerializer(member).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Remove a member. Their labels stay."""
        members.change_role(self.get_object(), None)
        return Response(status=204)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "role", "note", "uses_left", "expires"]


class InviteSerializer(RoleSerializer):
    note = serializers.CharField(max_length=100, default="", allow_blank=True)
    uses = serializers.IntegerField(min_value=1, max_value=500, default=1)
    days = serializers.IntegerField(min_value=1, max_value=90, default=7)


class InvitedSerializer(InvitationSerializer):
    link = serializers.CharField(help_text="It is shown only now.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class InvitationEndpoint(ProjectEndpoint):
    to_read = "manage"
    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return members.live_invitations().filter(project=self.project)


class Invitations(InvitationEndpoint, generics.ListAPIView[Invitation]):
    """Invitations to this project."""

    @extend_schema(request=InviteSerializer, responses={201: InvitedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link that gives whoever opens it a role, and an account if they have none."""
        invitation, secret = members.invite(self.access, **self.validated(InviteSerializer))
        link = request.build_absolute_uri(reverse("join", args=[secret]))
        return Response({**InvitationSerializer(invitation).data, "link": link}, 201)


class OneInvitation(InvitationEndpoint, generics.DestroyAPIView[Invitation]):
    """Revoke a link."""


class AgreementView(ProjectEndpoint):
    to_read = "review"

    @extend_schema(responses=DataclassSerializer(dataclass=Agreement))
    def get(self, request: Request, slug: str) -> Response:
        """Krippendorff's alpha over the overlap, and which classes get confused."""
        return Response(asdict(agreement(self.project)))


class PeriodQuery(serializers.Serializer[Any]):
    days = serializers.IntegerField(min_value=1, max_value=3650, default=7)


class Records(ProjectEndpoint):
    to_read = "review"
    pagination_class = None
    filter_backends = ()

    @extend_schema(
        parameters=[PeriodQuery], responses=DataclassSerializer(dataclass=Record, many=True)
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each person's pace in the last days, gold score and agreement with others."""
        return Response([asdict(one) for one in records(self.project, **self.asked(PeriodQuery))])


class WorkSerializer(serializers.Serializer[Any]):
    user = serializers.CharField()
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()


class RevertSerializer(WorkSerializer):
    id = serializers.UUIDField(default=uuid4, help_text="With your own, a retry reverts once.")


class RevertedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(required=False, help_text="An `undo` action takes the revert back.")
    actions = serializers.IntegerField()
    labels = serializers.IntegerField()


class Revert(ProjectEndpoint):
    to_read = "manage"
    serializer_class = RevertSerializer

    @extend_schema(parameters=[WorkSerializer], responses=RevertedSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """How much a revert would take back."""
        return Response(_size(self._work(**self.asked(WorkSerializer))))

    @extend_schema(responses=RevertedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Take back all that one person did in a time range. Later work by others stays."""
        asked = self.validated()
        action = undoing.revert(self.access, asked.pop("id"), self._work(**asked))
        return Response({"id": action.id, **_size(action.undid.all())})

    def _work(self, user: str, since: Any, until: Any) -> QuerySet[Action]:
        if since > until:
            raise ValidationError("The range ends before it begins.")
        person = find_user(user)
        return undoing.revertible(self.project, person.pk if person else 0, since, until)


def _size(actions: QuerySet[Action]) -> dict[str, int]:
    return {"actions": actions.count(), "labels": actions.aggregate(n=Sum("items"))["n"] or 0}
