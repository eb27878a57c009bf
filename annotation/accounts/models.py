from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A person. `is_superuser` makes them an admin of every project; other roles are per project."""
