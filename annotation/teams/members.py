"""Who is in a project, and the links that bring people in."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.accounts.models import User
from annotation.accounts.users import find_user
from annotation.core.access import Access
from annotation.core.models import Membership, Project, Role
from annotation.teams.models import Invitation


def invite(access: Access, role: str, note: str, uses: int, days: int) -> tuple[Invitation, str]:
    """The invitation, and its secret."""
    secret = secrets.token_urlsafe(24)
    invitation = access.project.invitations.create(
        digest=_digest(secret),
        role=role,
        note=note,
        uses_left=uses,
        expires=timezone.now() + timedelta(days=days),
        by=access.user,
    )
    return invitation, secret


def live_invitations() -> QuerySet[Invitation]:
    """Only while its maker is an admin, or someone who was removed could let themselves back in."""
    role = Membership.objects.filter(project=OuterRef("project"), user=OuterRef("by"))
    return Invitation.objects.filter(
        Q(by__is_superuser=True) | Q(Exists(role.filter(role=Role.ADMIN))),
        by__is_active=True,
        uses_left__gt=0,
        expires__gt=timezone.now(),
    )


def invitation_for(secret: str) -> Invitation | None:
    return live_invitations().filter(digest=_digest(secret)).select_related("project").first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """A member keeps the role that they have, and does not use the link up."""
    if invitation.project.memberships.filter(user=user).exists():
        return
    # On its own row, so that the database checks again after waiting for another who joins.
    unused = Invitation.objects.filter(pk=invitation.pk, uses_left__gt=0)
    if not unused.update(uses_left=F("uses_left") - 1):
        raise ValidationError("This invitation has just been used up. Ask for another.")
    invitation.project.memberships.get_or_create(user=user, defaults={"role": invitation.role})


def add_member(project: Project, name: str, role: str) -> Membership:
    if (user := find_user(name)) is None:
        raise ValidationError(f"Nobody is named {name}. Send them an invitation link.")
    member, new = project.memberships.get_or_create(user=user, defaults={"role": role})
    if not new:
        raise ValidationError(f"{user} is already a member.")
    return member


@transaction.atomic
def change_role(member: Membership, role: str | None) -> None:
    """None removes them. Their labels stay, under their name."""
    project, user = member.project, member.user
    project.lock()
    if member.role == Role.ADMIN != role:
        others = project.memberships.filter(role=Role.ADMIN).exclude(user=user)
        if not (others.exists() or User.objects.filter(is_superuser=True).exists()):
            raise ValidationError(f"{user} is the only admin. Make another one first.")
    user.tickets.filter(unit__project=project).delete()
    if role is None:
        member.delete()
    else:
        member.role = role
        member.save(update_fields=["role"])


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
