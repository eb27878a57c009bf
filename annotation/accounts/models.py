from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """`is_superuser` makes an admin of every project. Other roles are per project."""
