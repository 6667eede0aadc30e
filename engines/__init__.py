"""The science: standards, data sets, models, answers, metrics and reporting. No Qt, no database."""

import os

# These libraries read their switch once, on import, so it is set before any module here can import them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
