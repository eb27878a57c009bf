"""The paper's five classes."""

GUIDE = {
    "Clear": "Lightning whose channel can be made out, whole or in part.",
    "Blur": "Lightning that lights up cloud or rain, with no channel to be seen.",
    "Weak": "Lightning so faint that it shows only on a close look, with no other likely cause.",
    "Living": "A bird or an insect. It moves, so it is a different colour in each place.",
    "None": "Anything else: headlights, rain, a change of exposure, or nothing at all.",
}
LIGHTNING = ("Clear", "Blur", "Weak")
NOTHING = "None"
