"""Range checks for the built-in plugins' parameters."""

from earmark import InputError

MOST_GAUSSIANS = 8192


def require_within(plugin: object, **ranges: tuple[float, float]) -> None:
    """Refuse a parameter outside its closed range, or NaN."""
    for name, (least, most) in ranges.items():
        if not least <= (value := getattr(plugin, name)) <= most:
            raise InputError(f"{name} must be between {least:g} and {most:g}, not {value}")
