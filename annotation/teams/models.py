from django.db import models

from annotation.accounts.models import User
from annotation.core.models import Project, Role


class Invitation(models.Model):
    """A link that gives a role. Only its secret's hash is stored, so it is shown once."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is for.")
    uses_left = models.PositiveSmallIntegerField()
    expires = models.DateTimeField()
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
