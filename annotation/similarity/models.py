from django.db import models

from annotation.core.models import Item, Project


class Print(models.Model):
    """What tells an item's copies from other pictures. Every described item has one."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="print")
    project = models.ForeignKey(Project, models.CASCADE, related_name="prints", db_index=False)
    # All of a group are copies of its first, so a slowly changing sky forms no endless chain.
    first = models.BigIntegerField(null=True, help_text="The item that this one is a copy of.")
    compared = models.BooleanField(default=False, help_text="`first` has been sought.")
    readable = models.BooleanField(default=True)
    cells = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["project", *fields], condition=condition, name=name)
            for name, fields, condition in (
                ("copies", ["first", "item"], models.Q(first__isnull=False)),
                ("uncompared", ["item"], models.Q(compared=False)),
                ("unreadable", ["item"], models.Q(readable=False)),
            )
        ]


class Block(models.Model):
    """Many items' vectors, packed: a search reads them all, and rows cost more than bytes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="blocks")
    count = models.PositiveIntegerField(default=0)
    items = models.BinaryField(default=b"")
    looks = models.BinaryField(default=b"")
    keys = models.BinaryField(default=b"")
