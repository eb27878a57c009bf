from django.contrib.auth.models import AbstractUser
from django.db import models
from knox.models import AbstractAuthToken


class User(AbstractUser):  # type: ignore[django-manager-missing]
    """`is_superuser` makes an admin of every project. Other roles are per project."""


class Token(AbstractAuthToken):  # type: ignore[misc]
    """An API token. Its hash is stored, and its first characters, by which it is revoked."""

    name = models.CharField(max_length=100, blank=True, help_text="What it is for.")


class Attempts(models.Model):
    """The table of Django's database cache, in which all web processes count failed logins."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
