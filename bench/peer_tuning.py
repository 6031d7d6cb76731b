"""Overrides of each driver's DEFAULTS: the most efficient known settings for each scene."""

TUNING: dict[str, dict[str, str]] = {
    "ospray": {
        "weekend": "light_samples=0",
        "cloud": "light_samples=0",
        "model": "roulette=1",
        "lamps": "light_samples=0 roulette=3",
        "protein": "roulette=2",
        "forest": "roulette=1",
    },
    "cycles": {
        "cloud": "roulette=0",
        "model": "roulette=0 sampler=AUTOMATIC",
        "interior": "roulette=0",
        "lamps": "roulette=0 light_tree=1",
        "protein": "roulette=0",
        "forest": "roulette=0",
    },
    "mitsuba": {
        "cloud": "roulette=3",
        "model": "roulette=3",
        "lamps": "roulette=3",
        "protein": "roulette=2",
        "forest": "variant=scalar_rgb roulette=2",
        "book2": "roulette=2",
    },
}
