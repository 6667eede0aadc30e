"""The reference models, and the script that trains them."""

from importlib.resources import files
from pathlib import Path

REFERENCE_MODELS = {name: Path(str(files(__name__))) / name for name in ("shapes-large", "shapes-small")}
