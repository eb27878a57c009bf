"""API tokens: making, checking and revoking them."""

import logging
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth

from annotation.accounts.models import Token, User

MOST_TOKENS = 100  # for each user

log = logging.getLogger(__name__)


def tokens_of(user: User) -> QuerySet[Token]:
    tokens: QuerySet[Token] = Token.objects.filter(user=user).order_by("created")
    return tokens


def make_token(user: User, name: str = "") -> tuple[Token, str]:
    """The record, and the secret itself, which cannot be had again."""
    Token._meta.get_field("name").clean(name, None)
    if tokens_of(user).count() >= MOST_TOKENS:
        raise ValidationError(f"{user} has {MOST_TOKENS} tokens already. Revoke one first.")
    token, secret = Token.objects.create(user, name=name)
    log.info("token %s made for %s", token.token_key, user)
    return token, secret


def revoke(token: Token) -> None:
    token.delete()
    log.info("token %s of %s revoked", token.token_key, token.user)


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        # Knox would fail on bytes that are not text. This way they are only a wrong token.
        return super().authenticate_credentials(token if token.isalnum() else b"-")

    def _cleanup_token(self, auth_token: Token) -> bool:
        return False  # none expires, and Knox would read all its user's at each request to see


class TokenScheme(KnoxTokenScheme):
    """Being defined, it describes that class in the OpenAPI schema."""

    target_class = "annotation.accounts.tokens.TokenAuthentication"
