"""Task catalogues, prompts, translations and fonts."""

from importlib.resources import files
from pathlib import Path

RESOURCES = Path(str(files(__name__)))
