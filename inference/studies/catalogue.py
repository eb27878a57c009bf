"""What each study compares. Each is named for its workflow. The standard library only."""

STUDIES = {
    "lightning": (
        "Composites against single frames on four backbones, Weak as lightning or not, "
        "directional against all-sky cameras, and recall at a fixed number of false detections."
    ),
    "tle": (
        "Five architectures with Adam and SGD, from scratch and pretrained, "
        "and what augmenting before the split adds to the accuracy."
    ),
    "visibility": (
        "A threshold, the CNN and reference matching, on original and eroded patches "
        "of 30 to 450 pixels, with a U test and Grad-CAM."
    ),
}
# All that a report asks of a browser.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
