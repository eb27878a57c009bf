"""Endpoints for one's own API tokens, and for a site admin's list of accounts."""

from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts.models import Token, User
from annotation.accounts.tokens import make_token, revoke, tokens_of
from annotation.accounts.users import set_active


class TokenSerializer(serializers.ModelSerializer[Token]):
    id = serializers.CharField(source="token_key", read_only=True, help_text="How it begins.")

    class Meta:
        model = Token
        fields = ["id", "name", "created"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="It is shown only this once.")

    class Meta:
        model = Token
        fields = ["id", "name", "created", "token"]


class OwnTokens(generics.GenericAPIView[Token]):
    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet[Token]:
        return tokens_of(cast(User, self.request.user))


class Tokens(OwnTokens, generics.ListAPIView[Token]):
    """Your own API tokens."""

    filter_backends = []

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token, which has all your rights."""
        form = self.get_serializer(data=request.data)
        form.is_valid(raise_exception=True)
        token, secret = make_token(cast(User, request.user), **form.validated_data)
        answer = {**TokenSerializer(token).data, "token": secret}
        return Response(answer, 201, headers={"Cache-Control": "no-store"})


class OneToken(OwnTokens, generics.DestroyAPIView[Token]):
    """Revoke one of your tokens."""

    lookup_field = "token_key"

    def perform_destroy(self, instance: Token) -> None:
        revoke(instance)


class IsSiteAdmin(BasePermission):
    message = "Only an admin of the whole site may do that."

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_superuser


class AccountSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["id", "username", "is_superuser", "last_login", "is_active"]
        read_only_fields = ["username", "is_superuser", "last_login"]
        extra_kwargs = {
            "username": {"help_text": ""},
            "is_superuser": {"help_text": "An admin of the whole site."},
            "is_active": {"help_text": "If not, its password, sessions and tokens are refused."},
        }

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        set_active(instance, validated_data.get("is_active", instance.is_active))
        return instance


class AccountEndpoint(generics.GenericAPIView[User]):
    queryset = User.objects.all()
    serializer_class = AccountSerializer
    permission_classes = [IsSiteAdmin]


class Accounts(AccountEndpoint, generics.ListAPIView[User]):
    """Every account of the site."""


class OneAccount(AccountEndpoint, generics.UpdateAPIView[User]):
    """Disable an account, or enable it again. Its labels stay."""

    http_method_names = ["patch", "options"]
