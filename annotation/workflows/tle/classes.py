"""The paper's seven classes, and one for pictures without an event."""

NO_TLE = "No TLE"
GUIDE = {
    "Sprite": "Upright columns or carrot shapes, often with tendrils below, high above a storm.",
    "Sprite-Halo": "A sprite with a diffuse disc of light across its top.",
    "Sprite-Jellyfish": "A large, dense cluster with a bright dome and many hanging tendrils.",
    "Halo": "A diffuse, flattened disc of light, with no structure.",
    "Elve": "A very wide, thin ring or arc, higher and fainter than a halo.",
    "Blue Jet": "A narrow cone that rises from a cloud top and fades on the way up.",
    "Gigantic Jet": "A trunk from a cloud top that branches like a tree at sprite height.",
    NO_TLE: "Anything else: meteors, aircraft, the moon, lightning, or an empty sky.",
}
