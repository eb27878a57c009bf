"""The figures that the three papers print. Rates are in percent."""

TITLES = {
    "lightning": "A Lightning Optical Automatic Detection Method Based on a Deep Neural Network",
    "tle": (
        "Artificial Intelligence Approach for Classifying Images of "
        "Upper-Atmospheric Transient Luminous Events"
    ),
    "visibility": (
        "Artificial Intelligence-Based Detection of Light Points: "
        "An Aid for Night-Time Visibility Observations"
    ),
}

LIGHTNING_LABELS = {"Clear": 279, "Blur": 3796, "Weak": 4357, "Living": 97, "None": 22_926}
FALSE_DETECTIONS, NOT_LIGHTNING_TESTED = 16, 12_354  # of its best model
# Table 3, by backbone and input: the true and the false positive rate at a threshold of 0.5.
LIGHTNING_RATES = {
    ("resnet152", "tsc"): (93.0, 0.8),
    ("resnet152", "frame"): (53.4, 3.1),
    ("resnext101-64x4d", "tsc"): (91.7, 0.8),
    ("resnext101-64x4d", "frame"): (54.9, 3.5),
    ("wide-resnet101-2", "tsc"): (93.4, 0.8),
    ("wide-resnet101-2", "frame"): (51.6, 2.1),
    ("densenet161", "tsc"): (91.6, 1.0),
    ("densenet161", "frame"): (58.4, 3.0),
}
# Table 4, at each model's best checkpoint: the recall, the false detections and the epoch.
LIGHTNING_BEST = {
    ("resnet152", "tsc"): (85.77, 16, 175),
    ("resnet152", "frame"): (37.79, 99, 75),
    ("resnext101-64x4d", "tsc"): (83.19, 16, 75),
    ("resnext101-64x4d", "frame"): (38.53, 99, 25),
    ("wide-resnet101-2", "tsc"): (84.91, 15, 75),
    ("wide-resnet101-2", "frame"): (42.33, 96, 50),
    ("densenet161", "tsc"): (86.50, 16, 175),
    ("densenet161", "frame"): (39.63, 99, 200),
}
WEAK_BEST = (67.46, 26, 25)

TLE_LABELS = {"Blue Jet": 6, "Elve": 30, "Gigantic Jet": 49, "Halo": 9, "Sprite": 364}
TLE_LABELS |= {"Sprite-Halo": 50, "Sprite-Jellyfish": 21}
# Tables 2 and 6, by weights and backbone: with Adam, and with SGD.
TLE_ACCURACY = {
    ("scratch", "resnet50"): (98.74, 97.83),
    ("scratch", "resnet18"): (98.29, 97.37),
    ("scratch", "googlenet"): (97.83, 95.35),
    ("scratch", "squeezenet"): (97.71, 94.74),
    ("scratch", "vit"): (96.45, 79.08),
    ("pretrained", "resnet50"): (98.86, 97.60),
    ("pretrained", "resnet18"): (98.86, 96.57),
    ("pretrained", "googlenet"): (97.94, 94.74),
    ("pretrained", "squeezenet"): (98.06, 96.34),
}
TLE_SECONDS = {
    ("scratch", "resnet50"): (603 * 60 + 53, 569 * 60 + 7),
    ("scratch", "resnet18"): (357 * 60 + 42, 250 * 60 + 3),
    ("scratch", "googlenet"): (380 * 60 + 58, 244 * 60 + 57),
    ("scratch", "squeezenet"): (170 * 60 + 46, 171 * 60 + 1),
}
# Table 4: ResNet50 from scratch, with Adam.
TLE_RECALL = {"Blue Jet": 100.0, "Elve": 99.2, "Gigantic Jet": 100.0, "Halo": 99.2}
TLE_RECALL |= {"Sprite": 98.4, "Sprite-Halo": 100.0, "Sprite-Jellyfish": 100.0}

VISIBILITY_LABELS = {"Visible": 3446, "Obscured": 3446}
# Table 2, on 256-pixel patches: true positives, false negatives, false positives, true negatives.
VISIBILITY_COUNTS = {
    "threshold": (278, 67, 140, 205),
    "eroded": (285, 63, 27, 315),
    "original": (298, 50, 34, 308),
}
