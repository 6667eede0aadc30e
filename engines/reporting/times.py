"""Times as documents state them: by the local clock, with its offset."""

from datetime import datetime


def moment(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M %z")


def day(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d")
