import re
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_every_documented_setting_reaches_the_containers():
    documented = re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/deployment.md").read_text(), re.M)
    given = re.findall(r"^ {4}([A-Z_]+):", (ROOT / "docker-compose.yml").read_text(), re.M)
    # The image sets the home, and holds no plugin.
    assert set(documented) - set(given) == {"SKYSIFT_HOME", "SKYSIFT_PLUGINS"}
