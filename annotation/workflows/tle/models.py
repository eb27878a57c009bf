from django.db import models

from annotation.core.models import Asset, Item


class TleImage(models.Model):
    """Its boxes are part of its item's decision, so that undo and the log cover them too."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="image")
    asset = models.OneToOneField(Asset, models.PROTECT, related_name="image")
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # Empty unless any reader would show the file as Skysift does: upright, and 8 bits deep.
    plain_suffix = models.CharField(max_length=4, blank=True)
    station = models.CharField(max_length=100, blank=True)
    time = models.DateTimeField(null=True)
